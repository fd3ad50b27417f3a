"""`feed doctor --live`: the smallest free request to each configured service, to see which assumptions hold."""

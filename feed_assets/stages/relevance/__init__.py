"""How far each video speaks in the voices of the lens."""

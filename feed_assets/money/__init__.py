"""Every paid call goes through here."""

"""What every layer may use: settings, errors, values, files and secrets.

Nothing here knows of the warehouse, a source or a stage.
"""

"""The columns that a related table adds to a project."""

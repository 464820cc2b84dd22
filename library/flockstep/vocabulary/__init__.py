"""Features and their values in the names and units that people know."""

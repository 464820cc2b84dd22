"""Changes that make a new version of the data: new rows, related tables, the positive class."""

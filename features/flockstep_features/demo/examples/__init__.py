"""Feature files that the demo submits, in the order of their names."""

"""Step 1: people guess which of two items is which, and write why."""

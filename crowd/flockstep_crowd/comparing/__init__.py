"""Step 1: which of two items is which, and why."""

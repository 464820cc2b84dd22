"""Step 3: a yes/no question is written and voted on for each cluster."""

"""Step 4: the questions are answered for each item, and become features."""

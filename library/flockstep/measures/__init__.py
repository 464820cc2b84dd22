"""What each feature is worth, as plain functions over arrays. Start at `scoring.py`."""

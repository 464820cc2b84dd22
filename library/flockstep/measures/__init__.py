"""Measures of each feature's importance, as functions over arrays. Start at `scoring.py`."""

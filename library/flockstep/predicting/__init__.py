"""Predict new rows with a release, and give the reasons."""

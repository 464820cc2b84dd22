"""Predict new rows with a release, and give the reasons."""

REASONS = 3  # for each prediction, unless more or fewer are asked for

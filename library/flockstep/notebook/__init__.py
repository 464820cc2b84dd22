"""Notebook support: write a `Feature` object out as a file, and display verdicts."""

"""Inspecting the current model: each feature's effect, and the rows that it gets wrong."""

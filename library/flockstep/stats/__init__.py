"""Estimates with their errors, losses and metrics, and how they are rounded."""

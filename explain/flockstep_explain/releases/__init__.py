"""Frozen models that predict without the server, and their reports."""

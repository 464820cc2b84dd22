"""Locks, and the few queries that bypass the ORM."""

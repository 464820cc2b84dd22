"""Backups: a ZIP of the files and of the database, always in SQLite's format."""

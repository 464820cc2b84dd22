"""Accounts, projects, jobs and backups: what every part of the server stands on."""

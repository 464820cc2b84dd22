"""Accounts, projects, tables and jobs: what every other part stands on."""

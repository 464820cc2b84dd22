"""Accounts, projects, jobs and backups. The server's other packages build on this one."""

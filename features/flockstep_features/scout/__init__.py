"""Scout in a project: when it searches, what it may read, and what becomes of its suggestions."""

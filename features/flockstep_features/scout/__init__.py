"""Scout in a project: when it searches, what it may read, and how its suggestions are submitted."""

"""Explaining a project's model: the leaderboard, the workbench and releases."""

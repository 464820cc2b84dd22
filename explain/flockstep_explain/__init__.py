"""What each feature is worth: the measures, the leaderboard, the workbench and releases."""

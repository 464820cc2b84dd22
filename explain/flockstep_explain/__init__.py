"""What each feature is worth: the measures and the leaderboard."""

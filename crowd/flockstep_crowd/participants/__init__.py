"""The participant's side: tasks are handed out, shown and answered."""

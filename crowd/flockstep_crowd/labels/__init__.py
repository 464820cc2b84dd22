"""From votes to answers, and what those answers are worth. No Django."""

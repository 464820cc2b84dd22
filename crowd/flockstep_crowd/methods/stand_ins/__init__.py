"""Models that answer a question in people's place."""

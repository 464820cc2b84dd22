"""The demo project on a real table."""

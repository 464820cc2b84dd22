"""The API of a project's data and features."""

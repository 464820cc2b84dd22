"""The pages about a project's data and features."""

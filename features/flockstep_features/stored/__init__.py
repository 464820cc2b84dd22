"""A project's features as they are stored: values, fits, versions and the log."""

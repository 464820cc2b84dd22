"""Setting up a study, changing it and following its progress."""

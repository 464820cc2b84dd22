"""Setting up a study, steering it and watching it."""

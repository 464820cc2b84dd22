"""Background jobs. A job is a database row; the task queue, Huey, only carries its id."""

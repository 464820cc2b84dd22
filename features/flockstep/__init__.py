"""The kit that contributors import."""

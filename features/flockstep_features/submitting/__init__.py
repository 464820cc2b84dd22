"""Submitting features for a verdict, from files, the editor or a notebook."""

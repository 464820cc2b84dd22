"""The arithmetic of each view, with no Django."""

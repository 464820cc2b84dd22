"""Each view's computation, with no Django."""

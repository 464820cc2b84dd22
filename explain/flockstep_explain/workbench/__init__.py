"""The live model under a lens: how each feature acts, and the examples that it gets wrong."""

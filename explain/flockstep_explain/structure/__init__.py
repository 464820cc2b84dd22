"""How features relate: correlation, elimination, components, clusters and groups."""

"""The workbench's Relations tab: correlation, elimination, components, clusters and groups."""

"""What a user would run instead. These need `pip install umap-learn crowd-kit`."""

"""From what people write to phrases, clusters and questions."""

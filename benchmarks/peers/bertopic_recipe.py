"""BERTopic's default clustering steps, as a script: PHRASES.csv in, CSV with `cluster` out."""

import sys
import warnings
from typing import Any

import pandas as pd
from hdbscan import HDBSCAN
from umap import UMAP


def cluster(vectors: Any) -> Any:
    with warnings.catch_warnings(action="ignore"):
        reduced = UMAP(
            n_neighbors=15, n_components=5, min_dist=0.0, metric="cosine", random_state=0
        )
        return HDBSCAN(min_cluster_size=10).fit_predict(reduced.fit_transform(vectors))


if __name__ == "__main__":
    from sentence_transformers import SentenceTransformer

    table = pd.read_csv(sys.argv[1], keep_default_na=False)
    model = SentenceTransformer("sentence-transformers/all-MiniLM-L6-v2")
    table.assign(cluster=cluster(model.encode(table["text"].tolist()))).to_csv(sys.stdout)

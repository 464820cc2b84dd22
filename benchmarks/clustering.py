"""Clustering against BERTopic's recipe: python -m benchmarks.clustering DATA_FOLDER [--all]

DATA_FOLDER/crowd/phrases.csv has the columns round, text and gold. Needs umap-learn.
"""

import argparse
import io
import subprocess
import sys
import tempfile
import tracemalloc
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.metrics import adjusted_mutual_info_score, adjusted_rand_score

from benchmarks.peers import bertopic_recipe
from benchmarks.timing import print_table, seconds
from flockstep_crowd.methods.language.clustering import cluster_phrases
from flockstep_crowd.methods.language.embedding import embed_phrases, embed_texts
from flockstep_crowd.methods.language.vectors import unit

COMMAND = [sys.executable, "-P", "-m", "flockstep_platform", "cluster", "--text", "text"]
PEER = [sys.executable, "-m", "benchmarks.peers.bertopic_recipe"]


def run(*command: str | Path) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def quality(name: str, table: pd.DataFrame) -> tuple[object, ...]:
    """Means over rounds. Each unassigned phrase counts as a cluster of its own."""
    scores = []
    for _, rows in table.groupby("round"):
        unassigned = rows["cluster"].to_numpy() < 0
        labels = np.where(unassigned, -1 - np.arange(len(rows)), rows["cluster"])
        ami = adjusted_mutual_info_score(rows["gold"], labels)
        ari = adjusted_rand_score(rows["gold"], labels)
        scores.append((ami, ari, unassigned.mean(), unassigned.all()))
    ami, ari, share, empty = np.mean(scores, axis=0)
    return name, len(scores), f"{ami:.3f}", f"{ari:.3f}", f"{share:.1%}", round(empty * len(scores))


def qualities(path: Path, peer_step: int) -> Iterator[tuple[object, ...]]:
    ours = pd.read_csv(io.StringIO(run(*COMMAND, path, "--by", "round")), keep_default_na=False)
    number = ours.groupby("round").ngroup()
    yield quality("`flockstep cluster`", ours)
    yield quality("… the rounds it was developed on", ours[number % 2 == 0])
    yield quality("… the others", ours[number % 2 == 1])
    compared = ours[number % peer_step == 0]
    peer = compared.groupby("round")["text"].transform(
        lambda texts: bertopic_recipe.cluster(embed_texts(texts.tolist()))
    )
    yield quality("… the rounds given to the peer", compared)
    yield quality("BERTopic's recipe", compared.assign(cluster=peer.astype(int)))


def speeds(table: pd.DataFrame) -> Iterator[tuple[object, ...]]:
    def row(name: str, ours: float, peer: float) -> tuple[object, ...]:
        return name, f"{ours:.3f} s", f"{peer:.2f} s", f"{peer / ours:.1f}x"

    largest = table[table["round"] == table["round"].value_counts().idxmax()]
    vectors = embed_phrases(largest["text"].tolist())
    yield row(
        f"{len(vectors)} phrases, embeddings given, warm",
        seconds(partial(cluster_phrases, vectors), repeats=5),
        seconds(partial(bertopic_recipe.cluster, vectors), repeats=5),
    )
    with tempfile.TemporaryDirectory() as folder:
        largest.to_csv(path := Path(folder, "round.csv"), index=False)
        yield row(
            f"{len(vectors)} phrases, file to file, cold",
            seconds(partial(run, *COMMAND, path), repeats=1),
            seconds(partial(run, *PEER, path), repeats=1),
        )


def at_scale(count: int = 20_000, topics: int = 100) -> tuple[object, ...]:
    """Simulated embeddings, about as noisy as real ones."""
    random = np.random.default_rng(0)
    topic = random.integers(topics, size=count)
    vectors = unit(
        random.normal(size=(topics, 384))[topic] + 1.3 * random.normal(size=(count, 384))
    )
    took = seconds(partial(cluster_phrases, vectors), repeats=1)
    tracemalloc.start()
    labels = cluster_phrases(vectors)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    ami = adjusted_mutual_info_score(topic, labels)
    return f"{count:,}", f"{took:.1f} s", f"{peak / 1e6:.0f} MB", f"{ami:.2f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--all", action="store_true", help="give the peer every round, not 1 in 5")
    options = parser.parse_args()
    path = options.data / "crowd" / "phrases.csv"
    print_table(
        ["Method", "Rounds", "AMI", "ARI", "Unassigned", "Rounds with no cluster"],
        qualities(path, 1 if options.all else 5),
    )
    print_table(
        ["Input", "Flockstep", "BERTopic's recipe", "Ratio"],
        speeds(pd.read_csv(path, keep_default_na=False)),
    )
    print_table(["Simulated phrases", "Time", "Peak memory allocated", "AMI"], [at_scale()])


if __name__ == "__main__":
    main()

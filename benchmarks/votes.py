"""Aggregation against crowd-kit, and votes saved: python -m benchmarks.votes DATA_FOLDER

Each DATA_FOLDER/crowd/votes/*.csv has the columns item, worker, vote and truth. Needs crowd-kit.
"""

import argparse
import subprocess
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from benchmarks.peers.crowd_kit import dawid_skene
from benchmarks.timing import print_table, seconds
from flockstep_crowd.methods.votes.aggregation import aggregate
from flockstep_crowd.methods.votes.stopping import MAX_VOTES, needs_vote

COMMAND = [sys.executable, "-P", "-m", "flockstep_platform", "aggregate"]
PEER = [sys.executable, "-m", "benchmarks.peers.crowd_kit"]
FIXED = 5
ORDERS = 5


class Vote(NamedTuple):
    item: Any
    person: Any
    answer: Any


def ours(votes: pd.DataFrame) -> dict[Any, Any]:
    return aggregate(votes["item"], votes["worker"], votes["vote"]).answers


def accuracy(votes: pd.DataFrame, answers: Any) -> float:
    """An unresolved item counts as wrong."""
    truth = votes.groupby("item")["truth"].first()
    return float(np.mean([answers[item] == right for item, right in truth.items()]))


def majority_accuracy(votes: pd.DataFrame) -> float:
    """A tie counts as a fair draw among the leaders."""
    counts = votes.groupby(["item", "truth", "vote"]).size().rename("n").reset_index()
    leaders = counts[counts["n"] == counts.groupby("item")["n"].transform("max")]
    return float((leaders["vote"] == leaders["truth"]).groupby(leaders["item"]).mean().mean())


def accuracies(votes: pd.DataFrame) -> list[float]:
    peer = dawid_skene(votes)
    return [majority_accuracy(votes), accuracy(votes, peer), accuracy(votes, ours(votes))]


def replay(votes: pd.DataFrame) -> pd.DataFrame:
    """The votes that the stopping rule asks for, with reliabilities learned pass by pass."""
    waiting: dict[Any, list[tuple[Any, Vote]]] = {}
    for row, *vote in votes[["item", "worker", "vote"]].itertuples():
        waiting.setdefault(vote[0], []).append((row, Vote(*vote)))
    given: dict[Any, list[Vote]] = {item: [] for item in waiting}
    reliability: dict[Any, float] = {}
    rows = []
    for _ in range(MAX_VOTES):
        for item, own in given.items():
            weights = [reliability.get(vote.person) for vote in own]
            if waiting[item] and needs_vote([vote.answer for vote in own], weights):
                row, next_vote = waiting[item].pop(0)
                own.append(next_vote)
                rows.append(row)
        cast = [vote for own in given.values() for vote in own]
        reliability = aggregate(*zip(*cast, strict=True)).reliability
    return votes.loc[rows]


def savings(votes: pd.DataFrame) -> list[float]:
    """On the items with five votes or more, averaged over random orders of arrival."""
    votes = votes[votes.groupby("item")["vote"].transform("size") >= FIXED]
    results = []
    for seed in range(ORDERS):
        shuffled = votes.sample(frac=1, random_state=seed)
        fixed, asked = shuffled.groupby("item").head(FIXED), replay(shuffled)
        results.append(
            [
                majority_accuracy(fixed),
                accuracy(fixed, ours(fixed)),
                accuracy(asked, ours(asked)),
                len(asked) / votes["item"].nunique(),
            ]
        )
    return list(np.mean(results, axis=0))


def with_mean(results: dict[str, list[float]]) -> Iterator[list[str]]:
    for name, values in {**results, "mean": np.mean(list(results.values()), axis=0)}.items():
        yield [name, *(f"{value:.3f}" for value in values)]


def simulated(n_items: int = 100_000) -> pd.DataFrame:
    random = np.random.default_rng(0)
    item = np.repeat(np.arange(n_items), FIXED)
    worker = (random.integers(1000, size=n_items)[:, None] + np.arange(FIXED)).ravel()
    truth = random.integers(3, size=n_items)[item]
    knows = random.random(len(item)) < random.beta(3, 2, 1000 + FIXED)[worker]
    vote = np.where(knows, truth, random.integers(3, size=len(item)))
    return pd.DataFrame({"item": item, "worker": worker, "vote": vote})


def speeds(sets: dict[str, pd.DataFrame], largest: Path) -> Iterator[list[str]]:
    def row(name: str, own: float, peer: float) -> list[str]:
        return [name, f"{own:.3f} s", f"{peer:.3f} s", f"{peer / own:.1f}x"]

    for name, votes in {**sets, "simulated": simulated()}.items():
        times = (seconds(partial(method, votes)) for method in (ours, dawid_skene))
        yield row(f"{name}, {len(votes):,} votes, warm", *times)
    run = partial(subprocess.run, check=True, capture_output=True)
    times = (seconds(partial(run, [*command, largest])) for command in (COMMAND, PEER))
    yield row(f"{largest.stem}, file to file, cold", *times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    paths = sorted((parser.parse_args().data / "crowd" / "votes").glob("*.csv"))
    sets = {path.stem: pd.read_csv(path) for path in paths}
    print_table(
        ["Accuracy", "Majority", "crowd-kit's Dawid-Skene", "Flockstep"],
        with_mean({name: accuracies(votes) for name, votes in sets.items()}),
    )
    print_table(
        ["Accuracy", "Five votes, majority", "Five votes, weighted", "Stopping rule", "Its votes"],
        with_mean({name: savings(votes) for name, votes in sets.items()}),
    )
    largest = max(paths, key=lambda path: len(sets[path.stem]))
    print_table(["Input", "Flockstep", "crowd-kit", "Ratio"], speeds(sets, largest))


if __name__ == "__main__":
    main()

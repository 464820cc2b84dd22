"""The stand-in against simpler text models: python -m benchmarks.stand_in DATA_FOLDER

Reads DATA_FOLDER/crowd/reviews.csv (item, text) and review_votes.csv (item, aspect, vote).
Each aspect and answer makes a question, true of a review if most of its votes say so.
"""

import argparse
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score

from benchmarks.timing import print_table
from flockstep_crowd.methods.language.passages import Passages, embed_passages
from flockstep_crowd.methods.stand_ins.stand_in import train_stand_in

LABELLED = 100
DRAWS = 5


def one_draw(passages: Passages, words: Any, truth: NDArray[np.float64], seed: int) -> list[float]:
    """Three AUCs on the other voted items, then what the stand-in said of itself."""
    voted = np.random.default_rng(seed).permutation(np.flatnonzero(~np.isnan(truth)))
    train, test = voted[:LABELLED], voted[LABELLED:]
    answers = np.full(len(truth), np.nan)
    answers[train] = truth[train]
    stand_in = train_stand_in(passages, answers)
    scores = [
        LogisticRegression(C=3).fit(inputs[train], truth[train]).decision_function(inputs[test])
        for inputs in (words, passages.whole)
    ]
    # With no example of one answer the stand-in gives no answers, which scores as chance.
    learned = stand_in.probabilities
    scores.append(np.zeros(len(test)) if learned is None else learned[test])
    aucs = [roc_auc_score(truth[test], score) for score in scores]
    return [*aucs, stand_in.quality.auc or 0.5, stand_in.quality.usable]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "crowd"
    reviews = pd.read_csv(folder / "reviews.csv")
    passages = embed_passages(reviews["text"].tolist())
    words = TfidfVectorizer().fit_transform(reviews["text"])

    results = {}
    for aspect, votes in pd.read_csv(folder / "review_votes.csv").groupby("aspect"):
        for answer in sorted(votes["vote"].unique()):
            majority = votes["vote"].eq(answer).groupby(votes["item"]).mean() > 0.5
            truth = majority.astype(float).reindex(reviews["item"]).to_numpy()
            draws = [one_draw(passages, words, truth, seed) for seed in range(DRAWS)]
            results[f"{aspect}: {answer}"] = np.mean(draws, axis=0)
    results["mean"] = np.mean(list(results.values()), axis=0)
    print_table(
        ["AUC", "TF-IDF", "Whole-text embedding", "Stand-in", "Its own estimate", "Judged usable"],
        (
            [name, *(f"{auc:.3f}" for auc in aucs), f"{usable:.0%}"]
            for name, (*aucs, usable) in results.items()
        ),
    )


if __name__ == "__main__":
    main()

"""Drafts from real reasons, for a reader to judge: python -m benchmarks.drafts DATA_FOLDER

DATA_FOLDER/crowd has aircraft_differences.csv (pair, about_a, about_b) and explanations.csv (task,
text). The rules were written on other pairs and other tasks than these.
"""

import argparse
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import print_table
from flockstep_crowd.methods.language.choices import draft_choice
from flockstep_crowd.methods.language.clustering import cluster_phrases, most_central
from flockstep_crowd.methods.language.embedding import embed_phrases
from flockstep_crowd.methods.language.phrases import split_reason
from flockstep_crowd.methods.language.questions import draft_question
from flockstep_crowd.methods.language.thing import find_thing, without_thing

LEADING = 12  # clusters of each round


def drafts(name: str, reasons: list[str], noun: str) -> Iterator[tuple[object, ...]]:
    phrases = [remark.text for reason in reasons for remark in split_reason(reason)]
    thing = find_thing(phrases, embed_phrases)
    vectors = embed_phrases([without_thing(phrase, thing) for phrase in phrases])
    clusters = cluster_phrases(vectors)
    for cluster in range(min(clusters.max() + 1, LEADING)):
        members = np.flatnonzero(clusters == cluster)
        closeness = vectors[members] @ vectors[members[most_central(vectors[members])]]
        own = [phrases[n] for n in members[np.argsort(-closeness, kind="stable")]]
        choice = draft_choice(own, thing=thing)
        yield (
            name,
            len(own),
            " · ".join(list(dict.fromkeys(own))[:3])[:70],
            draft_question(own, noun=noun, thing=thing).text,
            f"{choice.text} {' / '.join(choice.options)}" if choice else "",
        )


def rounds(folder: Path) -> Iterator[tuple[str, list[str], str]]:
    pairs = pd.read_csv(folder / "aircraft_differences.csv", keep_default_na=False)
    for first, count in ((650, 8), (700, 15), (750, 15), (1200, 30), (1400, 30)):
        own = pairs[pairs["pair"].between(first, first + count - 1)]
        yield f"pairs from {first}", [*own["about_a"], *own["about_b"]], "picture"
    explanations = pd.read_csv(folder / "explanations.csv").iloc[160:]
    for task in explanations["task"].value_counts().index[4:8]:
        yield task, explanations.loc[explanations["task"] == task, "text"].tolist(), "row"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    folder = parser.parse_args().data / "crowd"
    rows = (row for round in rounds(folder) for row in drafts(*round))
    print_table(["Round", "Phrases", "The most central", "Draft", "Choice"], rows)


if __name__ == "__main__":
    main()

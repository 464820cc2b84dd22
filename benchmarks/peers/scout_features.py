"""Scout's accepted features for stopped_lightgbm.py, as a script that is called like it.

It also writes the processor seconds of the search, without the verdicts, to search-seconds.txt,
and the verdicts to verdicts.jsonl.
"""

import sys
import time
from importlib import import_module
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.peers.stopped_lightgbm import encode, predict, read
from flockstep import Local
from flockstep.loading import load_feature

PARTS = 5


def values_of(source: str, rows: pd.DataFrame, y: pd.Series) -> pd.DataFrame:
    """For the training rows, each from a fit without its own part, and then for the new rows."""
    part = np.arange(len(rows)) % PARTS
    part[len(y) :] = PARTS
    pieces = []
    for number in range(PARTS + 1):
        train = (part != number)[: len(y)]
        feature = load_feature(source).fit(rows[: len(y)][train], y[train])
        pieces.append(feature.transform(rows[part == number]))
    return pd.concat(pieces).sort_index()


def main(*, classes: bool) -> None:
    train, target, new = read()
    project = Local("train.csv", str(target.name), task=None if classes else "numeric")
    import_module("flockstep.scout.search")
    start = time.process_time()
    found = project.suggest()
    Path("search-seconds.txt").write_text(str(time.process_time() - start))
    verdicts = project.submit(list(found["source"])) if len(found) else []
    found["status"] = [verdict.status for verdict in verdicts]
    found.to_json("verdicts.jsonl", orient="records", lines=True)

    rows = pd.concat(map(pd.read_csv, ("train.csv", "new.csv")), ignore_index=True)
    dates = project.rows().select_dtypes("datetime").columns
    rows[dates] = rows[dates].apply(pd.to_datetime)
    y = pd.Series(pd.factorize(target, sort=True)[0]) if classes else target.astype(float)
    both = pd.concat([train, new])
    for source in found["source"][found["status"] == "accepted"]:
        for _, column in values_of(source, rows, y).items():
            both[f"x{both.shape[1]}"] = encode(column)
    predictions = predict(both[: len(y)], target, both[len(y) :], classes=classes)
    predictions.to_csv("predictions.csv", index=False)


if __name__ == "__main__":
    main(classes=sys.argv[1] == "classes")

"""OpenFE's ten best features for stopped_lightgbm.py, as a script that is called like it.

It also writes the processor seconds of the search to search-seconds.txt.
"""

import os
import sys
from pathlib import Path

import openfe
import pandas as pd
from sklearn.metrics import root_mean_squared_error

from benchmarks.peers.stopped_lightgbm import predict, read

# OpenFE passes `squared=False`, which scikit-learn no longer takes.
openfe.openfe.mean_squared_error = lambda y, found, squared: root_mean_squared_error(y, found)


def processor_seconds() -> float:
    """User and system time, of this process and of the children that have ended."""
    return sum(os.times()[:4])


def main(*, classes: bool) -> None:
    train, target, new = read()
    label = pd.DataFrame({"label": pd.factorize(target, sort=True)[0] if classes else target})
    start = processor_seconds()
    task = "classification" if classes else "regression"
    found = openfe.OpenFE().fit(train.copy(), label, task=task, n_jobs=1, verbose=False)
    Path("search-seconds.txt").write_text(str(processor_seconds() - start))
    train, new = openfe.transform(train, new, found[:10], n_jobs=1)
    predict(train, target, new, classes=classes).to_csv("predictions.csv", index=False)


if __name__ == "__main__":
    main(classes=sys.argv[1] == "classes")

"""crowd-kit's Dawid-Skene, as a script: a CSV of item,worker,vote in, answers out."""

import sys
import warnings
from typing import Any

import pandas as pd
from crowdkit.aggregation import DawidSkene


def dawid_skene(votes: pd.DataFrame) -> Any:
    with warnings.catch_warnings(action="ignore"):
        return DawidSkene().fit_predict(votes.rename(columns={"item": "task", "vote": "label"}))


if __name__ == "__main__":
    dawid_skene(pd.read_csv(sys.argv[1])).to_csv(sys.stdout)

"""Scout's suggestions, as `Client` and `Local` give them."""

from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

SCOUT = "Scout"

Records = Iterable[Mapping[str, Any]]


def suggestion_table(suggestions: Records, verdicts: Records | None = None) -> pd.DataFrame:
    """`verdicts` are those of the same features, in the same order."""
    table = pd.DataFrame(list(suggestions), columns=["name", "why", "readable", "source"])
    if verdicts is None:
        return table
    judged = pd.DataFrame(list(verdicts), columns=["status", "gain", "message"])
    return table.join(judged.astype({"gain": float}))

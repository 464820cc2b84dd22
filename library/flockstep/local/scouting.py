"""Scout's search on a local project."""

import math
from dataclasses import asdict

import pandas as pd

from flockstep.embedding import from_cells
from flockstep.errors import InputError
from flockstep.local.ledger import Ledger
from flockstep.notebook.suggestions import SCOUT, suggestion_table
from flockstep.scout.names import Names
from flockstep.scout.search import suggest
from flockstep.tables.schema import Use


def ask_scout(ledger: Ledger, *, submit: bool, seconds: float) -> pd.DataFrame:
    """What Scout has submitted before is not suggested again."""
    if not (isinstance(seconds, int | float) and 0 < seconds < math.inf):
        raise InputError(f"`seconds` is a number above zero, not {seconds!r}.")
    data, accepted = ledger.data, ledger.accepted()
    in_model = {entry.name for entry in accepted if not entry.source}
    barred = (ledger.doubted() | set(ledger.leaks)) - in_model
    own = [name for name in data.readable if data.uses[name] is not Use.ID and name not in barred]
    found = suggest(
        data.development[own],
        data.problem,
        kinds={name: data.kinds[name] for name in own},
        names=Names(target=data.target, classes=data.classes),
        accepted=[entry.values for entry in accepted],
        related=data.related if data.related.tables else None,
        embeddings={
            name: from_cells(get()) for name, get in data.embeddings.items() if name in own
        },
        seconds=seconds,
    )
    submitted = {entry.name for entry in ledger.entries.values() if entry.author == SCOUT}
    new = [asdict(one) for one in found if one.name not in submitted]
    if not submit:
        return suggestion_table(new)
    return suggestion_table(new, map(vars, ledger.submit([one["source"] for one in new], SCOUT)))

"""Ask Scout to search for features on selected rows, such as a weak slice."""

import numpy as np

from flockstep.errors import InputError
from flockstep_explain.workbench.bench import Bench
from flockstep_explain.workbench.selection import Selection, filterable, select
from flockstep_features.scout.services import Focus, start_search
from flockstep_platform.models import Job, User


def is_by_columns(bench: Bench, selection: Selection) -> bool:
    """Whether the selection filters on input columns alone.

    On rows that were picked by their labels or errors, a feature's gain would be biased.
    """
    keys = {written.partition(":")[0] for written in selection.where}
    return bool(keys) and not selection.lasso and keys <= filterable(bench).keys()


def search_within(*, bench: Bench, selection: Selection, user: User) -> Job:
    selected = select(bench, selection)
    if not is_by_columns(bench, selection):
        raise InputError(
            "Scout searches rows that are chosen by their columns. Remove the lasso, and any "
            "filter on the target, the prediction or the error."
        )
    if not selected.mask.any():
        raise InputError("No row meets these conditions.")
    focus = Focus(
        description=" and ".join(text for text, _ in selected.clauses),
        columns=[filterable(bench)[written.partition(":")[0]].name for written in selection.where],
        bits=np.packbits(selected.mask).tobytes(),
    )
    return start_search(project=bench.project, user=user, focus=focus)

"""Keep the target from leaking through which items have no answer (the gaps).

People don't label the items that they compared. In a very small crowd, exactly those items can
stay unlabelled, and they were picked by their target or by the model's errors. A missing answer
would then predict the target. Gaps are harmless if compared items have no more of them than the
others, as when a few of many people are excluded.
"""

import numpy as np
import pandas as pd
from scipy.stats import fisher_exact

from flockstep.tables.schema import Task
from flockstep_crowd.models import Reason, Study
from flockstep_crowd.studies.slots import MOST_SKIPS
from flockstep_platform.projects.store import load_problem, load_splits

HARMLESS_GAPS = 3  # too few for a tree to give them a leaf
ALIKE = 0.1  # the most by which two sets' class shares may differ (total variation distance)
BY_CHANCE = 0.001  # a small p-value, since the test is repeated for every question at every tally


def are_offered(study: Study, slots: pd.DataFrame) -> "pd.Series[bool]":
    """`is_offered`, for a frame of slots."""
    in_sample = slots["order"] < study.sample_size
    return in_sample & (slots["skips"] < MOST_SKIPS) & ~slots["row"].isin(study.hidden_rows)


def usable_slots(study: Study, slots: pd.DataFrame) -> "pd.Series[bool]":
    """True for all of them or, while the gaps could leak the target, for those before the first."""
    awaited = are_offered(study, slots) & (slots["model_answer"] == "")
    counted = (slots["gold"] == "") & ((slots["votes"] > 0) | awaited)
    if (counted & (slots["votes"] == 0)).sum() <= HARMLESS_GAPS:
        return pd.Series(True, slots.index)
    offered = slots.loc[counted, ["row", "order", "votes"]]
    pairs = Reason.objects.filter(round__study=study)
    compared, focused = set[int](), set[int]()
    for *rows, focus in pairs.values_list("chosen_row", "other_row", "round__focus"):
        compared.update(rows)
        focused.update(rows if focus else ())
    # Items whose turn has not come are not gaps, unless only compared ones are left.
    to_come = offered["order"] > offered["order"].to_numpy()[offered["votes"] > 0].max(initial=0)
    if not offered["row"][to_come].isin(compared).all():
        offered = offered[~to_come]
    picked = [focused, compared] if _unlike_the_rest(study, compared) else [focused]
    return slots["order"] < min(_first_leaking_gap(offered, rows) for rows in picked)


def _first_leaking_gap(slots: pd.DataFrame, picked: set[int]) -> float:
    """Its `order`, if the picked rows have clearly more gaps than the others, or clearly fewer."""
    gap, inside = slots["votes"].to_numpy() == 0, slots["row"].isin(picked).to_numpy()
    for side in (inside, ~inside):
        table = [[(part & gap).sum(), (part & ~gap).sum()] for part in (side, ~side)]
        if table[0][0] > HARMLESS_GAPS and fisher_exact(table, "greater").pvalue < BY_CHANCE:
            return float(slots["order"][side & gap].min())
    return np.inf


def _unlike_the_rest(study: Study, rows: set[int]) -> bool:
    problem = load_problem(study.project)
    if problem.task is Task.NUMERIC:
        return True  # pairs are drawn from the target's lowest and highest thirds
    codes = load_splits(study.project)["y"].to_numpy()[list(rows)].astype(int)
    among_rows = np.bincount(codes, minlength=problem.n_classes) / max(len(codes), 1)
    overall = np.bincount(problem.y, minlength=problem.n_classes) / len(problem.y)
    return bool(np.abs(among_rows - overall).sum() / 2 > ALIKE)

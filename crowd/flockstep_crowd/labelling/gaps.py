"""Keeping the target out of the pattern of missing answers.

People don't label what they compared. In a very small crowd that can leave exactly the compared
items unlabelled, and those were picked by their target or by the model's errors.
"""

from collections.abc import Sequence

import numpy as np

from flockstep_crowd.models import Reason, Slot, Study
from flockstep_platform.projects.store import load_problem, load_splits
from flockstep_platform.tables.schema import Task

HARMLESS_GAPS = 3  # too few for a tree to give them a leaf
ALIKE = 0.1  # the distance between two sets' class shares


def usable_slots(study: Study, slots: Sequence[Slot]) -> Sequence[Slot]:
    """All of them or, while the gaps would tell, those before the first gap. They come in order."""
    reached = max((slot.order for slot in slots if slot.votes and not slot.gold), default=0)
    waiting = [slot for slot in slots if not slot.votes and slot.tier < Slot.SETTLED]
    if len(waiting) <= HARMLESS_GAPS:
        return slots
    pairs = Reason.objects.filter(round__study=study)
    focused: dict[int, bool] = {}
    for first, second, focus in pairs.values_list("chosen_row", "other_row", "round__focus"):
        for row in (first, second):
            focused[row] = focused.get(row, False) or bool(focus)
    only_gaps_left = all(slot.row in focused for slot in waiting if slot.order > reached)
    gaps = [s for s in waiting if s.row in focused and (s.order < reached or only_gaps_left)]
    rows = [slot.row for slot in gaps]
    if len(gaps) > HARMLESS_GAPS and (any(map(focused.get, rows)) or _unlike_the_rest(study, rows)):
        return [slot for slot in slots if slot.order < gaps[0].order]
    return slots


def _unlike_the_rest(study: Study, rows: list[int]) -> bool:
    problem = load_problem(study.project)
    if problem.task is Task.NUMERIC:
        return True  # pairs come from the two ends
    codes = load_splits(study.project)["y"].to_numpy()[rows].astype(int)
    among_gaps = np.bincount(codes, minlength=problem.n_classes) / len(codes)
    overall = np.bincount(problem.y, minlength=problem.n_classes) / len(problem.y)
    return bool(np.abs(among_gaps - overall).sum() / 2 > ALIKE)

"""Keeping the target out of the pattern of missing answers.

People don't label what they compared. In a very small crowd that can leave exactly the compared
items unlabelled, and those were picked by their target or by the model's errors. Gaps that fall
on compared items no more than on others, as when a few of many people are excluded, tell nothing.
"""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.stats import fisher_exact

from flockstep.tables.schema import Task
from flockstep_crowd.models import Reason, Slot, Study
from flockstep_crowd.studies.slots import is_offered
from flockstep_platform.projects.store import load_problem, load_splits

HARMLESS_GAPS = 3  # too few for a tree to give them a leaf
ALIKE = 0.1  # the distance between two sets' class shares
BY_CHANCE = 0.001  # small, since every tally of every question looks again


def usable_slots(study: Study, slots: Sequence[Slot]) -> Sequence[Slot]:
    """All of them or, while the gaps would tell, those before the first gap. They come in order."""
    offered = [
        slot
        for slot in slots
        if not slot.gold and (slot.votes or (is_offered(study, slot) and not slot.model_answer))
    ]
    if sum(not slot.votes for slot in offered) <= HARMLESS_GAPS:
        return slots
    pairs = Reason.objects.filter(round__study=study)
    compared, focused = set[int](), set[int]()
    for *rows, focus in pairs.values_list("chosen_row", "other_row", "round__focus"):
        compared.update(rows)
        focused.update(rows if focus else ())
    # Items whose turn has not come are no gaps, unless only compared ones are left.
    last = max((slot.order for slot in offered if slot.votes), default=0)
    if any(slot.order > last and slot.row not in compared for slot in offered):
        offered = [slot for slot in offered if slot.order <= last]
    picked = [focused, compared] if _unlike_the_rest(study, compared) else [focused]
    first = min(
        (gap.order for rows in picked for gap in _telling_gaps(offered, rows)), default=None
    )
    return slots if first is None else [slot for slot in slots if slot.order < first]


def _telling_gaps(slots: Sequence[Slot], picked: set[int]) -> Iterator[Slot]:
    """The gaps among the picked rows, or among the others, if that side has clearly more."""
    inside = [slot for slot in slots if slot.row in picked]
    outside = [slot for slot in slots if slot.row not in picked]
    for side, other in ((inside, outside), (outside, inside)):
        gaps = [slot for slot in side if not slot.votes]
        elsewhere = sum(not slot.votes for slot in other)
        table = [[len(gaps), len(side) - len(gaps)], [elsewhere, len(other) - elsewhere]]
        if len(gaps) > HARMLESS_GAPS and fisher_exact(table, "greater").pvalue < BY_CHANCE:
            yield from gaps


def _unlike_the_rest(study: Study, rows: set[int]) -> bool:
    problem = load_problem(study.project)
    if problem.task is Task.NUMERIC:
        return True  # pairs come from the two ends
    codes = load_splits(study.project)["y"].to_numpy()[list(rows)].astype(int)
    among_rows = np.bincount(codes, minlength=problem.n_classes) / max(len(codes), 1)
    overall = np.bincount(problem.y, minlength=problem.n_classes) / len(problem.y)
    return bool(np.abs(among_rows - overall).sum() / 2 > ALIKE)

"""Every slot's tier in the queue at once, for the tally.

`studies/slots.py` has the same rule for one slot, which runs at each vote and without numpy.
A property test checks that the two agree.
"""

from collections.abc import Mapping

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.release.encoding import Floats
from flockstep_crowd.labelling.counting import Count
from flockstep_crowd.labelling.gaps import are_offered
from flockstep_crowd.methods.votes.agreement import Counts
from flockstep_crowd.methods.votes.pilot import PILOT_ITEMS, PILOT_VOTES
from flockstep_crowd.methods.votes.stopping import SETTLED, weight_of
from flockstep_crowd.methods.votes.with_model import LEAST_CHANCE, SURE, is_audited, odds_of
from flockstep_crowd.models import Question, Slot
from flockstep_crowd.studies.slots import DOUBT_STEPS, HARDLY_KNOWN

Tiers = NDArray[np.intp]


def tiers_of(count: Count, reliability: Mapping[int, float | None]) -> Tiers:
    """`reliability` has every voter's, over all the questions of the study."""
    question, table = count.question, count.by_people
    if question.status != Question.Status.ASKED or question.model_only:
        return np.full(len(table), Slot.SETTLED)
    voter, people = pd.factorize(count.votes["person"])
    cells = count.votes["slot"].to_numpy(), count.votes["answer"].to_numpy()
    reliabilities = [reliability[person] for person in people.tolist()]

    support = np.zeros(count.counts.shape)
    np.add.at(support, cells, np.array([weight_of(one) for one in reliabilities])[voter])
    tiers = _by_people(count, _lead(support))

    has_model = ~np.isnan(count.chances[:, 0]) & ~np.isin(tiers, [Slot.PILOT, Slot.SETTLED])
    if has_model.any():
        joint = np.fmax(count.chances, LEAST_CHANCE)
        np.multiply.at(joint, cells, np.array([odds_of(one) for one in reliabilities])[voter])
        tiers = np.where(has_model, _with_model(count, joint), tiers)

    if question.unlikely:
        tiers[tiers != Slot.SETTLED] = Slot.UNLIKELY
    wanted = are_offered(question.study, table) & (table["gold"] == "")
    return np.where(wanted, tiers, Slot.SETTLED)


def _by_people(count: Count, lead: Floats) -> Tiers:
    votes, most = count.counts.sum(axis=1), count.question.study.max_votes
    in_pilot = (count.by_people["order"].to_numpy() < PILOT_ITEMS) & (
        votes < min(PILOT_VOTES, most)
    )
    clear = (votes > 1) & (_lead(count.counts) > 0) & (lead >= SETTLED)
    return np.select(
        [in_pilot, votes == 0, clear | (votes >= most)],
        [Slot.PILOT, Slot.UNCOVERED, Slot.SETTLED],
        Slot.DOUBTFUL + ((1 - 1 / (1 + lead)) * DOUBT_STEPS).astype(np.intp),
    )


def _with_model(count: Count, joint: Floats) -> Tiers:
    """`joint` is in proportion to each answer's probability, given the stand-in and people."""
    table, counts = count.by_people, count.counts
    chance, unvoted = joint.max(axis=1) / joint.sum(axis=1), ~counts.any(axis=1)
    agrees = (_lead(counts) > 0) & (joint.argmax(axis=1) == counts.argmax(axis=1))
    return np.select(
        [
            unvoted & is_audited(table["order"].to_numpy()),
            np.where(unvoted, table["model_answer"] != "", agrees & (chance >= SURE)),
            unvoted & (chance < HARDLY_KNOWN),
        ],
        [Slot.UNCOVERED, Slot.SETTLED, Slot.UNCOVERED],
        Slot.DOUBTFUL + (chance * DOUBT_STEPS).astype(np.intp),
    )


def _lead(scores: Floats | Counts) -> Floats:
    """By how much each row's highest score exceeds its second highest."""
    ranked = np.sort(scores, axis=1)
    return np.asarray(ranked[:, -1] - ranked[:, -2])

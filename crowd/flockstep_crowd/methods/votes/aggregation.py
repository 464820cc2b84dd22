"""Turn votes into answers, weighing each person by how reliable they seem."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from flockstep.errors import InputError
from flockstep_crowd.methods.votes.vote_model import Codes, VoteModel

MAX_VOTES_TIMES_ANSWERS = 50_000_000

Column = Sequence[Any] | pd.Series


@dataclass(frozen=True)
class Consensus:
    answers: dict[Any, Any]  # by item, in order of first vote; None where the votes are tied
    confidence: dict[Any, float]  # by item: the probability of its likeliest answer
    reliability: dict[Any, float]  # by person: their chance of being right, averaged over truths


def aggregate(
    items: Column, people: Column, answers: Column, *, gold: Mapping[Any, Any] | None = None
) -> Consensus:
    """Aggregate one question's votes, given as three columns. `gold` has the known answers."""
    if len(items) == 0:
        return Consensus({}, {}, {})
    item_names, item = _encode(items)
    person_names, person = _encode(people)
    given, answer = _encode(answers)
    known = (
        {code: gold[name] for code, name in enumerate(item_names) if name in gold} if gold else {}
    )
    choices = tuple(dict.fromkeys([*given, *known.values()]))
    if len(answer) * len(choices) > MAX_VOTES_TIMES_ANSWERS:
        raise InputError(
            f"{len(answer):,} votes with {len(choices):,} different answers are too many: "
            f"their product may be up to {MAX_VOTES_TIMES_ANSWERS:,}. Votes should be choices "
            "from a list, not free text."
        )
    model = VoteModel(item, person, answer, {i: choices.index(true) for i, true in known.items()})
    winners, probabilities = model.outcome()
    named = (*choices, None)  # an unresolved item's -1 picks the last
    return Consensus(
        answers=dict(zip(item_names, [named[code] for code in winners.tolist()], strict=True)),
        confidence=dict(zip(item_names, probabilities.max(axis=0).tolist(), strict=True)),
        reliability=dict(zip(person_names, model.reliability().tolist(), strict=True)),
    )


def _encode(values: Column) -> tuple[list[Any], Codes]:
    """The distinct values in order of appearance, and each value's place among them."""
    if isinstance(values, pd.Series):
        codes, distinct = pd.factorize(values, use_na_sentinel=False)
        return distinct.tolist(), codes
    places = {value: place for place, value in enumerate(dict.fromkeys(values))}
    return list(places), np.fromiter(map(places.__getitem__, values), np.intp, len(values))

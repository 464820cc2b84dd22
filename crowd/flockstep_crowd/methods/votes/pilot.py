"""Judge a question from a small sample, before people spend their time on every item."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal

from flockstep_crowd.methods.votes.agreement import agreement
from flockstep_crowd.methods.votes.votes import Vote, tallies

PILOT_ITEMS = 20
PILOT_VOTES = 3

_FEWEST_ITEMS = 15
_MOSTLY_UNSURE = 0.5
_POOR_ALPHA = 0.2
_HIGH_AGREEMENT = 0.8  # a rare answer drags alpha down even where people agree


@dataclass(frozen=True)
class Pilot:
    outcome: Literal["early", "keep", "useless", "ambiguous"]
    reason: str


def assess_pilot(votes: Sequence[Vote], *, unsure: Any) -> Pilot:
    """A proposal for the owner. It never reads the target: the verdict does that, out of fold."""
    agreed = agreement(votes)
    if agreed.raw is None or agreed.items < _FEWEST_ITEMS:
        return Pilot(
            "early", f"{agreed.items} of the {_FEWEST_ITEMS} items needed have two answers so far."
        )

    unsure_share = sum(vote.answer == unsure for vote in votes) / len(votes)
    if unsure_share > _MOSTLY_UNSURE:
        return Pilot(
            "ambiguous",
            f"{unsure_share:.0%} of the answers are “can't tell”. Ask about something that "
            "people can see in most items.",
        )
    if agreed.alpha is not None and agreed.alpha < _POOR_ALPHA and agreed.raw < _HIGH_AGREEMENT:
        return Pilot(
            "ambiguous",
            f"Two people agree {agreed.raw:.0%} of the time, little more than by chance "
            f"(alpha {agreed.alpha:.2f}). Reword the question.",
        )
    winners: Counter[Any] = Counter()
    for tally, items in tallies(votes):
        answer, count = tally.most_common(1)[0]
        if answer != unsure and tally.total() > 1 and 2 * count > tally.total():
            winners[answer] += items
    if len(winners) == 1:
        return Pilot(
            "useless",
            f"All {winners.total()} settled items got the same answer, so the question hardly "
            "tells items apart.",
        )
    return Pilot("keep", f"Answers vary, and two people agree {agreed.raw:.0%} of the time.")

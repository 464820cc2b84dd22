"""Judge a question from a small sample, before people spend their time on every item."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

if TYPE_CHECKING:
    from flockstep_crowd.methods.votes.agreement import Counts

PILOT_ITEMS = 20
PILOT_VOTES = 3

_FEWEST_ITEMS = 15
_MOSTLY_UNSURE = 0.5
_POOR_ALPHA = 0.2
_HIGH_AGREEMENT = 0.8  # with a rare answer, alpha is low even where people agree


@dataclass(frozen=True)
class Pilot:
    outcome: Literal["early", "keep", "useless", "ambiguous"]
    reason: str


def assess_pilot(counts: "Counts", *, unsure: int) -> Pilot:
    """Advice for the owner, made without the target. `unsure` is the column of "can't tell"."""
    from flockstep_crowd.methods.votes.agreement import agreement  # numpy is slow to import

    agreed = agreement(counts)
    if agreed.raw is None or agreed.items < _FEWEST_ITEMS:
        return Pilot(
            "early", f"{agreed.items} of the {_FEWEST_ITEMS} items needed have two answers so far."
        )

    unsure_share = counts[:, unsure].sum() / counts.sum()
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
    votes = counts.sum(axis=1, keepdims=True)
    winners = ((votes > 1) & (2 * counts > votes)).sum(axis=0)  # items that each answer has won
    winners[unsure] = 0
    if (winners > 0).sum() == 1:
        return Pilot(
            "useless",
            f"All {winners.sum()} settled items got the same answer, so the question hardly "
            "tells items apart.",
        )
    return Pilot("keep", f"Answers vary, and two people agree {agreed.raw:.0%} of the time.")

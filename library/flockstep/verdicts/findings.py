"""What the rule found, before it is put into words."""

from dataclasses import dataclass
from typing import Literal

from flockstep.stats.estimates import Estimate
from flockstep.verdicts.accepted import Member
from flockstep.verdicts.duplicates import Likeness

NO_GAIN = Estimate(0.0, 0.0)

Step = Literal[
    "constant",
    "duplicate",
    "leak",
    "refused",  # it passed, but repeats a feature that a reviewer declined or retired
    "alone",  # the test of one feature
    "probe",  # within its batch, the probe alone found it significant
    "group",  # the test of a batch's remaining features together
    "recent",  # in time order, it helps on the latest rows; the gain is of the last fold
    "passenger",  # that test passed, but this feature made no clear contribution
    "copy",  # left out of that test, as a near-duplicate of an accepted column
    "picked",  # left out of that test, as it was chosen from many dry runs
]


@dataclass(frozen=True)
class Finding:
    status: Literal["accepted", "declined", "held"]
    step: Step  # the one that decided
    gain: Estimate = NO_GAIN  # always that of a refit: of this feature, and its companions if any
    companions: tuple[str, ...] = ()  # the other features that the gain was measured with
    stopped_early: bool = False  # the gain is of some folds only
    twin: Member | None = None  # the feature that it repeats, wholly or mostly
    likeness: Likeness | None = None  # set if wholly
    strength: float = 0.0  # the R² that it reaches alone
    hold_reason: str = ""
    known_share: float = 1.0  # of rows that have a value
    short_of_budget: bool = False  # with a full error budget, it would have passed
    pooled: bool = False  # it will be tested again, with other declined features
    second_look: bool = False  # this finding comes from that later test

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
    "alone",  # the test of one feature
    "probe",  # it stood out in its batch
    "group",  # the test of a batch's remaining features together
    "passenger",  # that test passed, with no help from this one
    "copy",  # left out of that test, as a blurred copy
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
    leak_reason: str = ""
    known_share: float = 1.0  # of rows that have a value
    short_of_budget: bool = False  # with a full error budget, it would have passed
    pooled: bool = False  # it may yet be accepted with other declined features
    second_look: bool = False  # it was in that pool

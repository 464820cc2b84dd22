"""What the rule found, before it is put into words."""

from dataclasses import dataclass
from typing import Literal

from flockstep.stats.estimates import Estimate
from flockstep.verdicts.accepted import Member
from flockstep.verdicts.duplicates import Likeness

NO_GAIN = Estimate(0.0, 0.0)


@dataclass(frozen=True)
class Finding:
    status: Literal["accepted", "declined", "held"]
    step: Literal["constant", "duplicate", "leak", "probe", "refit"]  # the one that decided
    gain: Estimate = NO_GAIN
    twin: Member | None = None  # the accepted feature that it repeats, wholly or mostly
    likeness: Likeness | None = None  # set if wholly
    strength: float = 0.0  # the R² that it reaches alone
    leak_reason: str = ""
    known_share: float = 1.0  # of rows that have a value
    earlier_attempts: int = 0
    passes_first_bar: bool = False  # declined only because of those attempts

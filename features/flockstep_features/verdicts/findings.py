"""What the rule found, before it is put into words."""

from dataclasses import dataclass
from typing import Literal

from flockstep_features.estimates import Estimate
from flockstep_features.verdicts.accepted import Member
from flockstep_features.verdicts.duplicates import Likeness
from flockstep_features.verdicts.leaks import Suspicion

NO_GAIN = Estimate(0.0, 0.0)


@dataclass(frozen=True)
class Finding:
    status: Literal["accepted", "declined", "held"]
    step: Literal["constant", "duplicate", "leak", "probe", "refit"]  # the one that decided
    gain: Estimate = NO_GAIN
    twin: Member | None = None  # the accepted feature that it repeats, wholly or mostly
    likeness: Likeness | None = None  # set if wholly
    suspicion: Suspicion | None = None
    suspect_input: str | None = None  # set if the suspicion is of a column that it reads
    known_share: float = 1.0  # of rows that have a value
    earlier_attempts: int = 0
    passes_first_bar: bool = False  # declined only because of those attempts

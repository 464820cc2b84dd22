"""Which gains are worth a refit of the model, in place of their quick estimates."""

from collections.abc import Sequence

from flockstep.measures.results import FeatureMeasures

EXACT_GAINS = 20
RECENT_DECLINES = 10  # rescored at once after a change, at the cost of one fit each
# Development rows x accepted features x outputs, up to which all the refits take a few seconds.
SMALL_TABLE = 40_000


def is_small(*, rows: int, features: int, outputs: int) -> bool:
    """Whether every leading gain is refitted unasked. Otherwise only those in doubt are."""
    return rows * features * outputs <= SMALL_TABLE


def gain_in_doubt(measures: FeatureMeasures, *, baseline: bool) -> bool:
    """Whether a contributed feature's estimated gain is within noise."""
    return not baseline and measures.gain.low <= 0


def worth_refitting(measures: Sequence[FeatureMeasures], baseline: Sequence[bool]) -> list[int]:
    """Positions among accepted features: contributed ones first, then the most important."""
    order = sorted(
        range(len(measures)), key=lambda i: (baseline[i], -measures[i].permutation.value)
    )
    return order[:EXACT_GAINS]

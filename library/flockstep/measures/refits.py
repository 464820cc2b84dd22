"""Which gains are worth a refit of the model, in place of their quick estimates."""

from collections.abc import Sequence

from flockstep.measures.results import FeatureMeasures

EXACT_GAINS = 20


def worth_refitting(measures: Sequence[FeatureMeasures], baseline: Sequence[bool]) -> list[int]:
    """Positions among accepted features: contributed ones first, then the most important."""
    order = sorted(
        range(len(measures)), key=lambda i: (baseline[i], -measures[i].permutation.value)
    )
    return order[:EXACT_GAINS]

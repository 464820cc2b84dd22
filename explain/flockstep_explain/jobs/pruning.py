"""Propose accepted features that others have made redundant. A reviewer decides."""

from flockstep_explain.jobs.fitting import Fitting
from flockstep_features.models import Feature
from flockstep_features.review import propose_prunings
from flockstep_features.verdicts.wording import gain_text

MAX_TRIALS = 10
HARMLESS = 1.0  # standard errors that the model may lose


def propose_redundant(fitting: Fitting, accepted: list[Feature]) -> None:
    """Each proposal is proved by a refit without it and without all the earlier ones.

    So a reviewer can follow all of them, and of two twins one always stays.
    """
    by_id = {feature.pk: feature for feature in accepted}
    suspects = [feature for feature in accepted if _is_suspect(feature)]
    suspects.sort(key=lambda feature: (feature.score.measures.permutation.value, -feature.pk))
    reasons: dict[int, str] = {}
    for feature in suspects[:MAX_TRIALS]:
        twins = [twin.feature for twin in feature.score.measures.twins]
        staying = [by_id[twin] for twin in twins if twin in by_id and twin not in reasons]
        if twins and not staying:
            continue
        fitting.step(0.9, f"Checking whether “{feature}” is redundant")
        rest = fitting.without(feature.pk, *reasons)
        gain = fitting.yardstick.compare(before=fitting.fit(rest), after=fitting.scores)
        if gain.z <= HARMLESS:
            cause = f"“{staying[0]}” says the same" if staying else "Other features now cover it"
            effect = f"loses only {gain_text(gain)}" if gain.value > 0 else "does no worse"
            reasons[feature.pk] = f"{cause}. Refitted without it, the model {effect}."
    fitting.step(0.95, "Proposing prunings")
    with fitting.saving():
        propose_prunings(project=fitting.project, reasons=reasons)


def _is_suspect(feature: Feature) -> bool:
    """A baseline column that never mattered wasn't made redundant, and is no one's to review."""
    measures = feature.score.measures
    had_a_use = bool(measures.twins) or feature.score.was_needed or not feature.baseline
    return had_a_use and not feature.reviewed and measures.gain.low <= 0

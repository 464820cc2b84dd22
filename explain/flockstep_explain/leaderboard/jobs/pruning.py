"""Propose accepted features that are redundant or do harm. A reviewer decides."""

from flockstep.measures.results import Floors
from flockstep.stats.estimates import Estimate
from flockstep.verdicts.wording import gain_text
from flockstep_explain.leaderboard.jobs.fitting import Fitting
from flockstep_features.models import Feature, Origin
from flockstep_features.review.decisions import proposed_prunings
from flockstep_features.stored.changes import propose_prunings
from flockstep_platform.models import Project

MAX_TRIALS = 10
HARMLESS = 1.0  # standard errors that the model may lose


def propose_redundant(fitting: Fitting, accepted: list[Feature]) -> None:
    """Each proposal is proved by a refit without it and without all the earlier ones.

    So a reviewer can follow all of them, and of two twins one always stays.
    """
    by_id = {feature.pk: feature for feature in accepted}
    floors = Floors(**fitting.board.floors)
    suspects = [feature for feature in accepted if _is_suspect(feature, floors)]
    suspects.sort(key=lambda feature: (feature.score.measures.permutation.value, -feature.pk))
    reasons: dict[int, str] = {}
    for feature in suspects[:MAX_TRIALS]:
        twins = [twin.feature for twin in feature.score.measures.twins]
        staying = [by_id[twin] for twin in twins if twin in by_id and twin not in reasons]
        if twins and not staying:
            continue
        fitting.step(0.9, f"Checking whether “{feature}” is redundant")
        if _explains_a_black_box(fitting, feature, list(reasons)):
            continue
        rest = fitting.without(feature.pk, *reasons)
        gain = fitting.yardstick.compare(before=fitting.fit(rest), after=fitting.scores)
        if not _had_a_use(feature):
            if (alone := fitting.gain_of(feature)).high < 0 and gain.z <= HARMLESS:
                saved = gain_text(Estimate(-alone.value, alone.error))
                reasons[feature.pk] = f"It does harm. Refitted without it, the model gains {saved}."
        elif gain.z <= HARMLESS:
            cause = f"“{staying[0]}” says the same" if staying else "Other features now cover it"
            effect = f"loses only {gain_text(gain)}" if gain.value > 0 else "does no worse"
            reasons[feature.pk] = f"{cause}. Refitted without it, the model {effect}."
    fitting.step(0.95, "Proposing prunings")
    with fitting.saving():
        propose_prunings(project=fitting.project, reasons=reasons)


def withdraw_doubtful(project: Project) -> None:
    """No proposal stands beside a clear gain. The refits that follow may make it again."""
    proposed = proposed_prunings(project).filter(score__isnull=False).select_related("score")
    reasons = {f.pk: f.pruning_reason for f in proposed if f.score.measures.gain.low <= 0}
    propose_prunings(project=project, reasons=reasons)


def _explains_a_black_box(fitting: Fitting, feature: Feature, proposed: list[int]) -> bool:
    """A crowd question stays while it adds to the features that people can read."""
    if feature.origin != Origin.CROWD or all(other.readable for other in fitting.accepted):
        return False
    readable = [other for other in fitting.without(*proposed) if other.readable]
    rest = [other for other in readable if other != feature]
    gain = fitting.yardstick.compare(before=fitting.fit(rest), after=fitting.fit(readable))
    return gain.z > HARMLESS


def _is_suspect(feature: Feature, floors: Floors) -> bool:
    measures = feature.score.measures
    idle = _had_a_use(feature) and measures.gain.low <= 0
    return not feature.reviewed and (idle or measures.does_harm(floors))


def _had_a_use(feature: Feature) -> bool:
    """A baseline column that never mattered wasn't made redundant, and is no one's to review."""
    return bool(feature.score.twins) or feature.score.was_needed or not feature.baseline

"""Propose accepted features that are redundant or do harm. A reviewer decides."""

from flockstep.measures.results import Floors
from flockstep.stats.estimates import Estimate
from flockstep.verdicts.pruning import adds_nothing
from flockstep.verdicts.thresholds import HARMLESS
from flockstep.verdicts.wording import gain_text
from flockstep_explain.leaderboard.jobs.fitting import Fitting
from flockstep_features.judging.rivals import rivals
from flockstep_features.models import Feature
from flockstep_features.review.decisions import proposed_prunings
from flockstep_features.stored.changes import propose_prunings
from flockstep_platform.models import Project

MAX_TRIALS = 10


def propose_redundant(fitting: Fitting, accepted: list[Feature]) -> None:
    """Each proposal is checked by a refit without it and without all the earlier ones.

    So a reviewer can safely accept them all, and one of two twins always stays.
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
        if _adds_to_its_rivals(fitting, feature, list(reasons)):
            continue
        without = fitting.fit(fitting.without(feature.pk, *reasons))
        gain = fitting.yardstick.compare(before=without, after=fitting.scores)
        if not _had_a_use(feature):
            if (alone := fitting.gain_of(feature)).high < 0 and gain.z <= HARMLESS:
                saved = gain_text(Estimate(-alone.value, alone.error))
                reasons[feature.pk] = f"It does harm. Refitted without it, the model gains {saved}."
        elif adds_nothing(
            fitting.problem, fitting.yardstick, without=without, scores=fitting.scores
        ):
            cause = f"“{staying[0]}” says the same" if staying else "Other features now cover it"
            effect = f"loses only {gain_text(gain)}" if gain.value > 0 else "does no worse"
            reasons[feature.pk] = f"{cause}. Refitted without it, the model {effect}."
    fitting.step(0.95, "Proposing prunings")
    with fitting.saving():
        propose_prunings(project=fitting.project, reasons=reasons)


def withdraw_doubtful(project: Project) -> None:
    """Withdraw proposals whose feature shows a clear gain. Later refits may renew them."""
    proposed = proposed_prunings(project).filter(score__isnull=False).select_related("score")
    reasons = {f.pk: f.pruning_reason for f in proposed if f.score.measures.gain.low <= 0}
    propose_prunings(project=project, reasons=reasons)


def _adds_to_its_rivals(fitting: Fitting, feature: Feature, proposed: list[int]) -> bool:
    """A crowd question is not pruned because a black box covers it, nor the other way round."""
    others = fitting.without(feature.pk, *proposed)
    if (rest := rivals([feature], others)) == others:
        return False
    scores = fitting.fit([f for f in fitting.accepted if f == feature or f in rest])
    return not adds_nothing(
        fitting.problem, fitting.yardstick, without=fitting.fit(rest), scores=scores
    )


def _is_suspect(feature: Feature, floors: Floors) -> bool:
    measures = feature.score.measures
    idle = _had_a_use(feature) and measures.gain.low <= 0
    return not feature.reviewed and (idle or measures.does_harm(floors))


def _had_a_use(feature: Feature) -> bool:
    """A baseline column that never mattered wasn't made redundant, so it needs no review."""
    return bool(feature.score.twins) or feature.score.was_needed or not feature.baseline

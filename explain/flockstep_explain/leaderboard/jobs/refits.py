"""The results that need refits: exact gains, the score's progress, and credit.

Each part is saved as it is done, and a change to the accepted set ends the job.
"""

from contextlib import suppress
from dataclasses import asdict

import numpy as np

from flockstep.measures.credit import share_credit
from flockstep.measures.refits import EXACT_GAINS, worth_refitting
from flockstep.model.design import Floats
from flockstep.stats.metrics import evaluate
from flockstep_explain.leaderboard.contributors import credited_features
from flockstep_explain.leaderboard.jobs.fitting import Fitting, Outdated
from flockstep_explain.leaderboard.jobs.pruning import propose_redundant
from flockstep_explain.leaderboard.jobs.refresh import as_stored
from flockstep_explain.leaderboard.standings import is_current, is_in_doubt, ranked_features
from flockstep_explain.models import Score
from flockstep_features.models import Feature, Status
from flockstep_features.stored.fits import fit_key
from flockstep_platform.jobs.run import Run

GROWTH_POINTS = 12


def refit(run: Run) -> None:
    fitting = Fitting(run)
    if fitting.board.revision != fitting.revision:
        return  # a refresh is on its way, and will start this again
    with suppress(Outdated):
        _refit_gains(fitting, [f for f in _scored_accepted(fitting) if not f.baseline])
        _trace_growth(fitting)
        _share_credit(fitting, list(ranked_features(fitting.project)))
        _settle(fitting, in_full=True)


def settle_gains(run: Run, *, in_full: bool) -> None:
    """Gains and prunings alone, for someone who is waiting for them."""
    fitting = Fitting(run)
    if fitting.board.revision == fitting.revision:
        with suppress(Outdated):
            _settle(fitting, in_full=in_full)


def _scored_accepted(fitting: Fitting) -> list[Feature]:
    accepted = ranked_features(fitting.project).filter(status=Status.ACCEPTED)
    return [feature for feature in accepted if is_current(feature, fitting.revision)]


def _settle(fitting: Fitting, *, in_full: bool) -> None:
    """Unless `in_full`, only the gains that are in doubt are refitted before the prunings."""
    fitting.board.refresh_from_db(fields=["refitted_revision"])
    if fitting.board.refitted_revision == fitting.revision:
        return
    accepted = _scored_accepted(fitting)
    _refit_gains(fitting, [feature for feature in accepted if in_full or is_in_doubt(feature)])
    propose_redundant(fitting, accepted)
    if in_full:
        with fitting.saving("refitted_revision"):
            fitting.board.refitted_revision = fitting.revision


def _trace_growth(fitting: Fitting) -> None:
    """The baseline, then the contributions in the order in which they were submitted."""
    added = [feature for feature in fitting.accepted if not feature.baseline]
    known = {point["key"]: point["metrics"] for point in fitting.board.growth}
    known[fit_key(fitting.project, fitting.baseline)] = fitting.board.baseline_metrics
    known[fit_key(fitting.project, fitting.accepted)] = fitting.board.metrics
    stride = 1
    while len(added) > stride * GROWTH_POINTS:
        stride *= 2  # doubling reuses most points of the previous chart
    growth = []
    for count in [*range(0, len(added), stride), len(added)]:
        features = sorted([*fitting.baseline, *added[:count]], key=lambda feature: feature.pk)
        if added and count == len(added):
            features = fitting.accepted
        if (key := fit_key(fitting.project, features)) not in known:
            fitting.step(0.2 + 0.2 * count / len(added), "Tracing how the score grew")
            known[key] = as_stored(evaluate(fitting.problem, fitting.fit(features)))
        name, origin = (added[count - 1].name, added[count - 1].origin) if count else ("", "")
        growth.append(
            {"key": key, "count": count, "name": name, "origin": origin, "metrics": known[key]}
        )
    with fitting.saving("growth"):
        fitting.board.growth = growth


def _share_credit(fitting: Fitting, features: list[Feature]) -> None:
    credited = set(credited_features(fitting.project).values_list("pk", flat=True))
    counted = [feature for feature in features if feature.pk in credited]
    counted.sort(key=lambda feature: (feature.name, feature.contributor, feature.pk))
    names = sorted({feature.contributor for feature in counted})
    if (key := fit_key(fitting.project, [*fitting.baseline, *counted])) == fitting.board.credit_key:
        return
    yardstick, progress = fitting.yardstick, iter(np.linspace(0.4, 0.6, 2 * len(names) + 2))

    def losses(team: frozenset[int]) -> Floats:
        fitting.step(float(next(progress)), "Sharing out credit")
        theirs = [f for f in counted if names.index(f.contributor) in team]
        return yardstick.losses(fitting.fit([*fitting.baseline, *theirs]))

    saved = share_credit(len(names), losses)
    with fitting.saving("credit", "credit_key"):
        fitting.board.credit_key = key
        fitting.board.credit = {
            name: asdict(yardstick.gain(own)) for name, own in zip(names, saved, strict=True)
        }


def _refit_gains(fitting: Fitting, accepted: list[Feature]) -> None:
    """Replace estimated gains with exact ones."""
    chosen = worth_refitting([f.score.measures for f in accepted], [f.baseline for f in accepted])
    for done, feature in enumerate(accepted[i] for i in chosen):
        if feature.score.gain_refitted:
            continue
        fitting.step(
            0.6 * feature.baseline + 0.2 * done / EXACT_GAINS, f"Refitting without “{feature}”"
        )
        feature.score.gain = asdict(fitting.gain_of(feature))
        with fitting.saving():
            current = Score.objects.filter(feature=feature, revision=fitting.revision)
            current.update(gain=feature.score.gain, gain_refitted=True)

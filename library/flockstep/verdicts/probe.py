"""The quick test: does what is new in a candidate correct the model's held-out errors?

Each fold learns a correction from the other folds' errors and is scored on its own rows. The
correction is one Newton step: a ridge regression on the candidate's new curves, plus at most
one interaction with an accepted column. Either part is left out unless the training rows
speak clearly for it, so most useless candidates change nothing at all.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from flockstep.model.design import Floats
from flockstep.stats.estimates import Estimate
from flockstep.stats.losses import mean_with_error, row_losses
from flockstep.verdicts.accepted import AcceptedSet, Profile, Singles
from flockstep.verdicts.binning import bin_values
from flockstep.verdicts.interactions import Interactions
from flockstep.verdicts.novelty import Neighbour, Novelty, novelty
from flockstep.verdicts.shrinkage import shrink

MIN_EVIDENCE = 1.5  # log Bayes factor
SMOOTHNESS = np.array([8.0, 2.0, 0.0])  # a curve's prior variance is roughness ** -smoothness
PRODUCT_CURVES = 4
MAX_CORRECTION = 4.0  # in log-odds, or in spreads of the error
STEPS = (0.5, 1.0, 1.5)


@dataclass(frozen=True)
class Probed:
    gains: list[Estimate]  # held out, for each step size. The shortest is the surest
    evidence: float  # log Bayes factor, on all rows, that the errors follow its curves


def probe(
    accepted: AcceptedSet, profiles: Sequence[Profile], neighbours: Sequence[Neighbour | None]
) -> Probed:
    layout = accepted.layout
    folds = range(len(layout.blocks))
    correction = np.zeros_like(accepted.scores)
    if profiles[0].column.reads_labels:
        evidence = 0.0  # no one set of its values may be set against every row's error
        for k in folds:
            columns = [
                bin_values(p.column.for_fold(k)[layout.rows], categorical=p.column.categorical)
                for p in profiles
            ]
            _correct(accepted, novelty(accepted, columns, neighbours), [k], correction)
    else:
        new = novelty(accepted, [p.binned for p in profiles], neighbours)
        evidence = _correct(accepted, new, folds, correction)
    correction = np.clip(correction, -MAX_CORRECTION, MAX_CORRECTION) * accepted.spread
    task, unit = layout.problem.task, layout.yardstick.prior_loss
    before = row_losses(task, layout.y, accepted.scores)
    gains = []
    for step in STEPS:
        saved = before - row_losses(task, layout.y, accepted.scores + step * correction)
        gains.append(Estimate(*mean_with_error(saved / unit, layout.units)))
    return Probed(gains, evidence)


def _correct(accepted: AcceptedSet, new: Novelty, folds: Sequence[int], out: Floats) -> float:
    """Write these folds' corrections into their rows of `out`, and give all rows' evidence."""
    if not len(new.roughness):
        return 0.0
    layout, curves = accepted.layout, new.curves
    slopes = np.array([accepted.slopes[b].T @ curves[b] for b in layout.blocks])
    grams = np.array(
        [
            [(curves[b] * weights[:, None]).T @ curves[b] for weights in accepted.curvatures[b].T]
            for b in layout.blocks
        ]
    )
    leading = curves[:, np.argsort(new.roughness, kind="stable")[:PRODUCT_CURVES]]
    repeats = _design_effect(accepted, leading)
    slopes, grams = slopes / repeats, grams / repeats
    interactions = Interactions(accepted, leading, repeats)
    for k in folds:
        train, block = layout.trains[k], layout.blocks[k]
        if train.any():
            _, weights = _ridge(np.tensordot(train, grams, 1), np.tensordot(train, slopes, 1), new)
            out[block] = curves[block] @ weights.T.astype(np.float32) + interactions.correction(k)
    return _ridge(grams.sum(axis=0), slopes.sum(axis=0), new)[0]


def _design_effect(accepted: AcceptedSet, curves: Singles) -> float:
    """How many rows carry one row's worth of evidence, when a group's rows say the same thing."""
    layout = accepted.layout
    if layout.n_units == len(curves):
        return 1.0
    terms = [curve * slope for curve in curves.T for slope in accepted.slopes.T]
    together = sum(float((np.bincount(layout.units, term) ** 2).sum()) for term in terms)
    apart = sum(float(term @ term) for term in terms)
    return max(together / apart, 1.0) if apart else 1.0


def _ridge(grams: Floats, slopes: Floats, new: Novelty) -> tuple[float, Floats]:
    """The evidence and weights, (outputs, curves), of the prior that makes the errors likeliest."""
    best_evidence, best = MIN_EVIDENCE, np.zeros_like(slopes)
    for smoothness in SMOOTHNESS if new.roughness.max() > 1 else SMOOTHNESS[:1]:
        scale = new.roughness ** (-smoothness / 2)
        precisions, directions = np.linalg.eigh(grams * scale * scale[:, None])
        pulls = np.einsum("oc,ocd->od", slopes * scale, directions)
        evidence, effects = shrink(pulls, np.maximum(precisions, 0))
        if evidence > best_evidence:
            best_evidence, best = evidence, np.einsum("ocd,od->oc", directions, effects) * scale
    return best_evidence, best

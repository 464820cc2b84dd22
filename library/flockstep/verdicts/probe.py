"""The quick test: does the new part of a candidate explain the model's out-of-fold residuals?

It is a score test, and fits nothing. Each basis function ("curve") from novelty.py is multiplied
by the gradients, summed over rows and divided by its standard error. The squares of those ratios
add up to a chi-square. There are four such tests: of the trend, the low-frequency curves, all
curves, and the best interaction with an accepted column. A weighted Bonferroni correction, with
the shares below, combines them into one p-value.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from flockstep.model.design import Floats
from flockstep.stats.binning import bin_values
from flockstep.verdicts.accepted import AcceptedSet, Profile, Singles
from flockstep.verdicts.novelty import LEFTOVER, Neighbour, Novelty, novelty

SHARES = {1: 0.45, 4: 0.3, np.inf: 0.1}  # by the highest frequency that the test includes
INTERACTION_SHARE = 0.15


def probe(
    accepted: AcceptedSet, profiles: Sequence[Profile], neighbours: Sequence[Neighbour | None]
) -> float:
    """The p-value: the chance that useless columns would explain the residuals as well."""
    reads_labels = profiles[0].column.reads_labels
    if reads_labels:
        new = _trends_by_fold(accepted, profiles, neighbours)
    else:
        new = novelty(accepted, [p.binned for p in profiles], neighbours)
    if not len(new.roughness):
        return 1.0
    # Cross-fitted folds use each other's labels, which doubles the statistic's variance.
    tests = list(_tests(accepted, new, inflation=2 if reads_labels else 1))
    total = sum(share for share, _ in tests)
    return min(1.0, *(chance * total / share for share, chance in tests))


def _tests(accepted: AcceptedSet, new: Novelty, inflation: float) -> Iterator[tuple[float, float]]:
    """Each test's share and its p-value."""
    tested = 0
    for roughest, share in SHARES.items():
        if (count := np.count_nonzero(chosen := new.roughness <= roughest)) > tested:
            tested = int(count)
            yield share, _chance(accepted, new.curves[:, chosen], inflation)
    if accepted.columns:
        curve, partners = new.curves[:, [new.roughness.argmin()]], accepted.summaries
        terms = curve * accepted.gradients
        best = ((partners @ terms) ** 2 / (partners**2 @ terms**2 + 1e-9)).sum(axis=1).argmax()
        product = curve * partners[best, :, None]
        yield INTERACTION_SHARE, len(partners) * _chance(accepted, product, inflation)


def _chance(accepted: AcceptedSet, curves: Singles, inflation: float) -> float:
    """The p-value of the score test of these curves."""
    from scipy.special import chdtrc  # creating a project imports this module too

    layout = accepted.layout
    curves = _uncorrelated(curves, accepted.hessians.mean(axis=1))
    # Use the larger of two variances: the model's (from the Hessians), which is safer for rare
    # values, and the empirical one, which is safer for groups and outliers.
    expected, chi_square = accepted.hessians.T @ curves**2, 0.0
    for gradient, variances in zip(accepted.gradients.T, expected, strict=True):
        terms: Floats | Singles = curves.T * gradient
        if layout.n_units < len(curves):
            terms = np.array([np.bincount(layout.units, term) for term in terms], np.float64)
        observed = np.einsum("ij,ij->i", terms, terms)
        chi_square += float(
            (terms.sum(axis=1) ** 2 / (np.maximum(variances, observed) + 1e-12)).sum()
        )
    return float(chdtrc(expected.size, chi_square / inflation))


def _uncorrelated(curves: Singles, weights: Singles) -> Singles:
    """An orthogonal basis for the curves, under `weights`; always at least one column."""
    gram = ((curves.T * weights) @ curves).astype(np.float64)
    sizes = np.sqrt(np.diag(gram)) + 1e-12
    variances, directions = np.linalg.eigh(gram / sizes / sizes[:, None])
    kept = variances >= min(LEFTOVER, variances[-1])
    mixed: Singles = curves @ (directions[:, kept] / sizes[:, None]).astype(np.float32)
    return mixed


def _trends_by_fold(
    accepted: AcceptedSet, profiles: Sequence[Profile], neighbours: Sequence[Neighbour | None]
) -> Novelty:
    """Each fold's test rows take that fold's values, which never saw their labels."""
    layout = accepted.layout
    trends = np.zeros((len(layout.rows), len(profiles)), np.float32)
    for j, (column, neighbour) in enumerate(
        zip((p.column for p in profiles), neighbours, strict=True)
    ):
        for k, block in enumerate(layout.blocks):
            binned = bin_values(column.for_fold(k)[layout.rows], categorical=column.categorical)
            curves = novelty(accepted, [binned], [neighbour], most=1).curves[block]
            if curves.size:
                trends[block, j] = curves[:, 0] - curves[:, 0].mean()
    trends = trends[:, trends.var(axis=0) > LEFTOVER]
    return Novelty(trends, np.ones(trends.shape[1]))

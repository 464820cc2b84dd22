"""Principal components of standardised variables."""

from dataclasses import dataclass

import numpy as np

from flockstep.model.design import Floats


@dataclass(frozen=True)
class Standard:
    """Each variable's mean and standard deviation. A constant gets `unit_of` in place of 0."""

    means: Floats
    spreads: Floats

    def apply(self, values: Floats) -> Floats:
        """A missing value counts as the mean. Both sides are halved first, to avoid overflow."""
        return np.nan_to_num((values / 2 - self.means / 2) / self.spreads * 2)


@dataclass(frozen=True)
class Components:
    shares: Floats  # of the variance, descending
    weights: Floats  # (components, variables), each of length 1
    loadings: Floats  # the same shape: each component's correlation with each variable


def known_means(values: Floats) -> Floats:
    """Each column's mean, ignoring NaN. It is NaN if the column has no values."""
    counts = np.count_nonzero(~np.isnan(values), axis=0)
    unit = unit_of(values)
    means: Floats = np.nansum(values / unit, axis=0) / np.where(counts, counts, np.nan) * unit
    return means


def standard_of(values: Floats) -> Standard:
    means, unit = np.nan_to_num(known_means(values)), unit_of(values)
    spreads = unit * np.sqrt(np.nan_to_num(known_means((values / unit - means / unit) ** 2)))
    return Standard(means, np.where(spreads > 1e-12 * np.abs(means), spreads, unit))


def unit_of(values: Floats) -> Floats:
    """A power of two near each column's largest magnitude. Dividing by it avoids overflow."""
    return np.asarray(np.ldexp(0.5, np.frexp(np.fmax.reduce(np.abs(values), initial=0))[1]))


def principal_components(standardised: Floats) -> Components:
    """Signs are chosen so that each component's largest weight is positive."""
    covariance = standardised.T @ standardised / len(standardised)
    variances, vectors = np.linalg.eigh(covariance)
    variances, weights = variances[::-1].clip(0), vectors.T[::-1]
    heaviest = weights[np.arange(len(weights)), np.abs(weights).argmax(axis=1)]
    weights = weights * np.sign(heaviest)[:, None]
    spreads = np.sqrt(np.diag(covariance))
    loadings = weights * np.sqrt(variances)[:, None] / np.where(spreads > 1e-9, spreads, np.inf)
    return Components(variances / (variances.sum() or 1), weights, loadings)

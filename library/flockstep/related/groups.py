"""Aggregates over disjoint groups. `owners` gives each value's group."""

import numpy as np
from numpy.typing import NDArray

Positions = NDArray[np.intp]
Floats = NDArray[np.float64]


def summarise(function: str, numbers: Floats, owners: Positions, n_groups: int) -> Floats:
    """The sum, mean, min, max or spread (the sample's standard deviation) of each group."""
    if function in ("min", "max"):
        combine, worst = (np.minimum, np.inf) if function == "min" else (np.maximum, -np.inf)
        best = np.full(n_groups, worst)
        combine.at(best, owners, numbers)
        return np.where(best == worst, np.nan, best)
    sums = np.bincount(owners, numbers, n_groups).astype(np.float64, copy=False)
    if function == "sum":
        return sums
    sizes = np.bincount(owners, minlength=n_groups)
    means = sums / np.where(sizes, sizes, np.nan)
    if function == "mean":
        return means
    squares = np.bincount(owners, (numbers - means.take(owners)) ** 2, n_groups)
    return np.sqrt(squares / np.where(sizes > 1, sizes - 1, np.nan))


def tally(
    codes: Positions, owners: Positions, n_codes: int
) -> tuple[Positions, Positions, Positions]:
    """Each pair of a group and a code that occurs, and how often it does."""
    bits = n_codes.bit_length()
    pairs = owners << bits | codes
    if pairs.max(initial=0) < 2**31:
        pairs = pairs.astype(np.int32)  # these sort twice as fast
    pairs.sort()
    firsts = np.flatnonzero(np.r_[True, pairs[1:] != pairs[:-1]][: len(pairs)])
    found = pairs.take(firsts).astype(np.intp)
    return found >> bits, found & (2**bits - 1), np.diff(firsts, append=len(pairs))


def distinct(codes: Positions, owners: Positions, n_codes: int, n_groups: int) -> Positions:
    return np.bincount(tally(codes, owners, n_codes)[0], minlength=n_groups)


def commonest(codes: Positions, owners: Positions, n_codes: int, n_groups: int) -> Positions:
    """The lowest of each group's commonest codes; -1 for an empty group."""
    groups, codes, counts = tally(codes, owners, n_codes)
    best = np.zeros(n_groups, np.intp)
    np.maximum.at(best, groups, counts * n_codes - codes)
    return np.where(best > 0, -best % max(n_codes, 1), -1)

"""Aggregates over the slices `values[start:stop]`, which may overlap.

Slices are never looped over, so time and memory don't grow with slices times values.
"""

import numpy as np

from flockstep.related.groups import Floats, Positions


def summarise(function: str, numbers: Floats, start: Positions, stop: Positions) -> Floats:
    """The sum, mean, min, max or standard deviation, from blocks of length 1, 2, 4, ...

    Unlike a difference of cumulative sums, the result gets no rounding error from values outside
    the slice.
    """
    if function == "spread":
        return _spread(numbers, start, stop)
    combine = {"min": np.fmin, "max": np.fmax}.get(function, np.add)
    result = np.full(len(start), 0.0 if combine is np.add else np.nan)
    lengths, next_, width = stop - start, start.copy(), 1
    while width <= lengths.max(initial=0):
        has_run = np.flatnonzero(lengths & width)
        result[has_run] = combine(result[has_run], numbers[next_[has_run]])
        next_[has_run] += width
        numbers = combine(numbers[:-width], numbers[width:])
        width *= 2
    return result / np.where(lengths, lengths, np.nan) if function == "mean" else result


def _spread(numbers: Floats, start: Positions, stop: Positions) -> Floats:
    """Blocks are merged by mean and sum of squared deviations, which is numerically stable."""
    mean, squares = np.zeros(len(start)), np.zeros(len(start))
    run_means, run_squares = numbers, np.zeros(len(numbers))
    lengths, width = stop - start, 1
    while width <= lengths.max(initial=0):
        has_run = np.flatnonzero(lengths & width)
        taken = lengths[has_run] & (width - 1)
        run, share = start[has_run] + taken, width / (taken + width)
        gap = run_means[run] - mean[has_run]
        mean[has_run] += gap * share
        squares[has_run] += run_squares[run] + gap * taken * gap * share
        gap = run_means[width:] - run_means[:-width]
        run_squares = run_squares[:-width] + run_squares[width:] + gap**2 * (width / 2)
        run_means = run_means[:-width] + gap / 2
        width *= 2
    return np.sqrt(squares / np.where(lengths > 1, lengths - 1, np.nan))


def distinct(codes: Positions, start: Positions, stop: Positions) -> Positions:
    """How many different codes each slice holds. No slice may lie strictly inside another."""
    order, (_, _, first, end) = _stretches(codes, start, stop)
    n = len(order) + 1
    result = np.zeros(len(start), np.intp)
    result[order] = (np.bincount(first, minlength=n) - np.bincount(end, minlength=n)).cumsum()[:-1]
    return result


def commonest(codes: Positions, n_codes: int, start: Positions, stop: Positions) -> Positions:
    """The lowest of each slice's commonest codes; -1 for an empty slice.

    As in a sparse table, each stretch is covered by two blocks of slices whose length is a power of
    two. Each block passes its best score down to its halves, until blocks are single slices.
    """
    order, (codes, counts, first, end) = _stretches(codes, start, stop)
    scores, levels = counts * n_codes - codes, np.frexp(end - first)[1] - 1
    best = np.zeros(len(order), np.intp)
    for level in range(levels.max(initial=-1), -1, -1):
        width, here = 2**level, np.flatnonzero(levels == level)
        best[width:] = np.maximum(best[width:], best[:-width])
        np.maximum.at(best, first[here], scores[here])
        np.maximum.at(best, end[here] - width, scores[here])
    result = np.full(len(start), -1)
    result[order] = np.where(best > 0, -best % max(n_codes, 1), -1)
    return result


def _stretches(
    codes: Positions, start: Positions, stop: Positions
) -> tuple[Positions, tuple[Positions, Positions, Positions, Positions]]:
    """The non-empty slices in order, and the stretches of them where a code's count is constant.

    A stretch is a code, its count, the first slice that has that count and the first that doesn't.
    In this order each value enters once and leaves once.
    """
    order = np.flatnonzero(stop > start)
    order = order[np.argsort(start[order] + stop[order])]
    enters, leaves = (
        np.bincount(edge[order], minlength=len(codes)).cumsum()[: len(codes)]
        for edge in (stop, start)
    )
    bits = len(order).bit_length()
    changes = np.r_[(codes << bits | enters) << 1 | 1, (codes << bits | leaves) << 1]
    changes.sort()
    counts, places = (2 * (changes & 1) - 1).cumsum(), changes >> 1 & (2**bits - 1)
    kept = np.flatnonzero((counts[:-1] > 0) & (places[1:] > places[:-1]))
    return order, (changes[kept] >> (bits + 1), counts[kept], places[kept], places[kept + 1])

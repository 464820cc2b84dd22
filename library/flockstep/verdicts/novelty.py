"""The part of a candidate feature that the accepted columns can't predict.

Each column is expanded into basis functions ("curves"), and what the accepted columns predict of
each curve is subtracted.

A noisy copy of an accepted column leaves only its noise, however much the model has yet to
learn from the original. No step here reads a label.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from flockstep.model.design import Floats
from flockstep.stats.binning import MAX_BINS, Binned
from flockstep.verdicts.accepted import AcceptedSet, Singles

CURVES = 16  # per numeric column
CATEGORIES = 48
TOTAL_CURVES = 64  # a wide feature gets fewer for each column
COARSE_BINS = 8
RELATED_Z = 4.0
TWIN_OVERLAP = 0.8
LEFTOVER = 0.01  # a curve with less than this share left over is taken as known


@dataclass(frozen=True)
class Neighbour:
    """The accepted column that best predicts one of the candidate's."""

    position: int  # in AcceptedSet.columns
    is_twin: bool  # it accounts for most of that column's variation


@dataclass(frozen=True)
class Novelty:
    curves: Singles  # (rows, curves)
    roughness: Floats  # per curve: 1 for a trend or a category, more for each further bend


def nearest(accepted: AcceptedSet, binned: Binned) -> Neighbour | None:
    """The most related accepted column, by a chi-square test, so the relation needn't be linear."""
    if not accepted.columns:
        return None
    coarse = binned.coarsened(COARSE_BINS).codes[accepted.sample].astype(np.intp)
    width = COARSE_BINS + 1
    tables = np.array(
        [
            np.bincount(coarse * (MAX_BINS + 1) + theirs, minlength=width * (MAX_BINS + 1))
            for theirs in accepted.sample_codes
        ]
    ).reshape(-1, width, MAX_BINS + 1)
    ours, theirs = tables[0].sum(axis=1), tables.sum(axis=1)
    shares = tables**2 / np.maximum(ours, 1)[:, None]
    chi_square = len(coarse) * ((shares.sum(axis=1) / np.maximum(theirs, 1)).sum(axis=1) - 1)
    freedom = (np.count_nonzero(ours) - 1) * (np.count_nonzero(theirs, axis=1) - 1)
    excess = chi_square - freedom
    position = int(excess.argmax())
    if excess[position] <= RELATED_Z * np.sqrt(2 * freedom[position]):
        return None
    known = accepted.columns[position][1]
    # Values that are fitted again for each period reveal the date, but don't duplicate it.
    tells_the_date = known.column.reads_labels and accepted.layout.problem.ordered
    is_twin = not tells_the_date and _overlap(binned, known.binned) >= TWIN_OVERLAP
    return Neighbour(position, bool(is_twin))


def novelty(
    accepted: AcceptedSet,
    columns: Sequence[Binned],
    neighbours: Sequence[Neighbour | None],
    *,
    most: int = TOTAL_CURVES,
) -> Novelty:
    budget = max(most // len(columns), 1)
    parts, roughness, variances = [], [], []
    for binned, neighbour in zip(columns, neighbours, strict=True):
        table, bends = _curves(binned, budget)
        part = np.take(table.astype(np.float32), binned.codes, axis=0)
        if neighbour is not None:
            known = accepted.columns[neighbour.position][1].binned
            if not neighbour.is_twin and not known.categorical:
                # Narrow bins would overfit, and subtract more than a model could learn from it.
                known = known.coarsened(max(round(len(part) ** (1 / 3) / 2), 6))
            expected = _given(binned, known) @ table
            part -= np.take(expected.astype(np.float32), known.codes, axis=0)
        parts.append(part)
        roughness.append(bends)
        variances.append(binned.counts @ table**2)
    curves = np.hstack(parts) if len(parts) > 1 else parts[0]
    if accepted.layout.problem.ordered:  # or any column that drifts would pass, as a proxy for time
        for block in accepted.layout.blocks:
            curves[block] -= curves[block].mean(axis=0)
    curves = _without_trends(accepted, curves)
    new = _squares(curves) > LEFTOVER * np.concatenate(variances)
    return Novelty(curves if new.all() else curves[:, new], np.concatenate(roughness)[new])


def _curves(binned: Binned, budget: int) -> tuple[Floats, Floats]:
    """Each curve's centred height in each bin, (bins + 1, curves), and its roughness."""
    counts = binned.counts
    missing = np.arange(binned.n_bins + 1) == binned.n_bins
    if binned.categorical:
        n_curves = min(binned.n_bins, CATEGORIES, 2 * budget)
        table = np.eye(binned.n_bins + 1, n_curves) * 2
        roughness = np.ones(n_curves)
    else:
        roughness = np.arange(1.0, max(min(binned.n_bins - 1, CURVES, budget), 1) + 1)
        places = (np.arange(binned.n_bins + 1) + 0.5) / binned.n_bins
        table = np.sqrt(2) * np.cos(np.pi * places[:, None] * roughness)
        table[:, 0] = binned.normal_scores()
        table[missing] = counts[:-1] @ table[:-1] / max(counts[:-1].sum(), 1)
    if counts[-1]:
        table, roughness = np.column_stack([table, missing]), np.append(roughness, 1)
    return table - counts @ table / counts.sum(), roughness


def _given(binned: Binned, known: Binned) -> Floats:
    """For each bin of `known`, the share of its rows in each bin of `binned`."""
    width = binned.n_bins + 1
    cells = known.codes.astype(np.intp) * width + binned.codes
    table = np.bincount(cells, minlength=(known.n_bins + 1) * width).reshape(-1, width)
    shares: Floats = table / np.maximum(table.sum(axis=1, keepdims=True), 1)
    return shares


def _overlap(binned: Binned, known: Binned) -> float:
    """The adjusted R² with which the bins of `known` predict `binned`."""
    table, roughness = _curves(binned, CATEGORIES if binned.categorical else 1)
    table = table[:, roughness == 1]
    total = float((binned.counts @ table**2).sum())
    foretold = float((known.counts @ (_given(binned, known) @ table) ** 2).sum())
    n_rows, n_cells = len(known.codes), int(np.count_nonzero(known.counts))
    return 1 - (1 - foretold / total) * (n_rows - 1) / max(n_rows - n_cells, 1) if total else 0.0


def _without_trends(accepted: AcceptedSet, curves: Singles) -> Singles:
    """The curves' residuals from a regression on the accepted columns correlated with them."""
    n_rows = len(curves)
    products = accepted.summaries @ curves
    z = (np.abs(products) / np.sqrt(_squares(curves) + 1e-9)).max(axis=1)
    related = np.argsort(-z)[: min(np.count_nonzero(z > RELATED_Z), n_rows // 10)]
    if len(related):
        gram = accepted.summary_gram[np.ix_(related, related)] + np.eye(len(related))
        weights = np.zeros_like(products)
        weights[related] = np.linalg.solve(gram, products[related])
        curves -= accepted.summaries.T @ weights
    return curves


def _squares(curves: Singles) -> NDArray[np.float32]:
    squares: NDArray[np.float32] = np.einsum("ij,ij->j", curves, curves)
    return squares

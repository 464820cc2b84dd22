"""One column at a glance: its distribution, and how the target varies along it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep_platform.tables.problem import Problem
from flockstep_platform.tables.schema import Kind, Task
from flockstep_platform.tables.wording import count, rounded, shorten, spell

MAX_BARS = 12
Codes = NDArray[np.intp]


@dataclass(frozen=True)
class Bar:
    label: str
    count: int
    target: float  # the target's mean, or the share of the class that `target_label` names


@dataclass(frozen=True)
class Profile:
    missing: float  # a share of the rows
    distinct: int
    summary: str
    bars: tuple[Bar, ...]  # missing values, if any, are the last
    target_label: str  # "mean", or the class whose share the bars give
    strength: float  # 0 for no more association with the target than chance gives, up to 1


@dataclass(frozen=True)
class _Bins:
    codes: Codes  # for each value that is present
    labels: list[str]
    fine: Codes  # the bins that strength is measured over
    distinct: int
    summary: str


def profile_column(
    values: pd.Series, kind: Kind, problem: Problem, classes: Sequence[str]
) -> Profile:
    """`values` has one entry per development row, in the problem's order."""
    present = values.notna().to_numpy()
    known = values if present.all() else values[present]
    if known.empty:
        bins = _Bins(np.empty(0, np.intp), [], np.empty(0, np.intp), 0, "Empty in every row")
    elif kind in (Kind.NUMBER, Kind.DATE):
        bins = _ranges(known.to_numpy("datetime64[us]" if kind is Kind.DATE else np.float64))
    elif kind is Kind.TEXT:
        bins = _lengths(known)
    else:
        bins = _categories(known, kind)
    codes, fine = (_with_missing(part, present) for part in (bins.codes, bins.fine))
    sizes = np.bincount(codes)
    shown, target_label = _shown_target(codes, problem, classes)
    totals = np.bincount(codes, shown)
    labels = [*bins.labels[: bins.codes.max(initial=-1) + 1], "missing"]
    return Profile(
        missing=float(1 - present.mean()),
        distinct=bins.distinct,
        summary=bins.summary,
        bars=tuple(
            Bar(label, int(size), float(total / size))
            for label, size, total in zip(labels, sizes, totals, strict=False)
            if size
        ),
        target_label=target_label,
        strength=_strength(fine, problem),
    )


def _with_missing(codes: Codes, present: NDArray[np.bool_]) -> Codes:
    if len(codes) == len(present):
        return codes
    result = np.full(len(present), codes.max(initial=-1) + 1)
    result[present] = codes
    return result


def _ranges(values: NDArray[Any]) -> _Bins:
    """A bar for each of a few values; otherwise ranges of one round width, with open ends."""
    ordered = np.sort(values)
    distinct = ordered[np.r_[True, ordered[1:] != ordered[:-1]]]
    low, middle, high = (_show(ordered[i]) for i in (0, (len(ordered) - 1) // 2, -1))
    summary = f"{low} to {high}, median {middle}" if len(distinct) > 1 else f"Always {low}"
    if len(distinct) <= MAX_BARS:
        codes = np.searchsorted(distinct, values)
        return _Bins(codes, _show_apart(distinct), codes, len(distinct), summary)
    if values.dtype.kind == "M":
        edges, labels = _periods(ordered)
    else:
        edges, labels = _intervals(ordered, distinct[np.isfinite(distinct)])
    n_fine = int(np.clip(len(values) ** (1 / 3), 4, 32))
    cuts = np.unique(ordered[np.arange(1, n_fine) * len(ordered) // n_fine])
    # A value that fills a whole bin, as zero often does, gets that bin to itself.
    heavy = np.searchsorted(ordered, cuts, "right") - np.searchsorted(ordered, cuts)
    after = np.searchsorted(distinct, cuts[heavy >= len(values) / n_fine], "right")
    cuts = np.union1d(cuts, distinct[after[after < len(distinct)]])
    # Placing every row is the slow part, so it is done once for both sets of bins.
    starts = np.union1d(edges, cuts)
    places = np.searchsorted(starts, values, "right")
    return _Bins(
        codes=np.r_[0, np.searchsorted(edges, starts, "right")][places],
        labels=labels,
        fine=np.r_[0, np.searchsorted(cuts, starts, "right")][places],
        distinct=len(distinct),
        summary=summary,
    )


def _periods(ordered: NDArray[Any]) -> tuple[NDArray[Any], list[str]]:
    """Whole years, months, days or smaller units: the largest of which there are five."""
    for unit in ("Y", "M", "D", "h", "m", "s", "us"):
        first, last = ordered[[0, -1]].astype(f"datetime64[{unit}]")
        if (span := int((last - first).astype(int))) >= 4:
            break
    step = span // MAX_BARS + 1
    starts = np.arange(first, last + 1, step)
    labels = _spans(*([_period(p) for p in ends] for ends in (starts, starts + (step - 1))))
    return starts[1:].astype(ordered.dtype), labels


def _period(period: np.datetime64) -> str:
    return str(period).replace("T", " ") + ("h" if period.dtype == "datetime64[h]" else "")


def _spans(starts: list[str], ends: list[str]) -> list[str]:
    return [a if a == b else f"{a} to {b}" for a, b in zip(starts, ends, strict=True)]


def _intervals(ordered: NDArray[Any], distinct: NDArray[Any]) -> tuple[NDArray[Any], list[str]]:
    """Round edges over the bulk of the values, so that outliers do not squeeze the rest."""
    tail = len(ordered) // 100
    low, high = ordered[[tail, -1 - tail]].clip(distinct[0], distinct[-1])
    if low == high:
        low, high = distinct[[0, -1]]
    least = (high / 10 - low / 10) * 10 / (MAX_BARS - 2)
    power = 10.0 ** np.floor(np.log10(least))
    step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
    whole = not (distinct % 1).any()
    step = max(1.0, step) if whole else step
    multiples = np.arange(np.floor(low / step) + 1, np.floor(high / step) + 1)
    edges = np.array([float(f"{edge:.15g}") for edge in multiples * step] or [high])
    names = _show_apart(edges)
    inner = _spans(names[:-1], _show_apart(edges[1:] - 1) if whole else names[1:])
    return edges, [f"under {names[0]}", *inner, f"{names[-1]} or more"]


def _show(value: Any, digits: int = 4) -> str:
    if isinstance(value, np.datetime64):
        return spell(pd.Timestamp(value).floor("s"))
    return rounded(float(value), digits)


def _show_apart(values: NDArray[Any]) -> list[str]:
    """With as many digits as it takes to tell them apart."""
    for digits in range(4, 16):
        shown = [_show(value, digits) for value in values]
        if len(set(shown)) == len(shown):
            break
    return shown


def _lengths(texts: pd.Series) -> _Bins:
    lengths = texts.astype("str").str.len().to_numpy(np.float64)
    bins = _ranges(lengths)
    summary = f"Text, typically {count(int(np.median(lengths)), 'character')} long"
    labels = [f"{label} characters" for label in bins.labels]
    return _Bins(bins.codes, labels, bins.fine, texts.nunique(), summary)


def _categories(values: pd.Series, kind: Kind) -> _Bins:
    codes, names = pd.factorize(values, sort=kind is Kind.BOOLEAN)
    sizes = np.bincount(codes)
    if kind is Kind.IMAGE:
        alike = np.zeros_like(codes)
        return _Bins(alike, ["with an image"], alike, len(names), count(len(names), "image"))
    if kind is Kind.BOOLEAN:
        labels = ["yes" if name else "no" for name in names]
        share = values.to_numpy(bool).mean()
        return _Bins(codes, labels, codes, len(names), f"Yes in {_percent(share)}")
    order = np.argsort(-sizes, kind="stable")
    rank = np.empty_like(order)
    rank[order] = np.arange(len(order))
    ranks = rank[codes]
    n_shown = len(names) if len(names) <= MAX_BARS else MAX_BARS - 1
    labels = [shorten(spell(name), 40) for name in names[order[:n_shown]]]
    if len(names) == 1:
        summary = f"Always {labels[0]}"
    elif sizes.max() == 1:
        summary = f"{len(names):,} values, all different"
    else:
        summary = (
            f"{len(names):,} values, most often {labels[0]} ({_percent(sizes.max() / len(codes))})"
        )
    return _Bins(
        codes=np.minimum(ranks, n_shown),
        labels=[*labels, f"{len(names) - n_shown:,} others"],
        fine=np.minimum(ranks, (sizes >= 3).sum()),  # rarer values share a bin
        distinct=len(names),
        summary=summary,
    )


def _percent(share: float) -> str:
    return (
        f"{share:.0%}"
        if 0.01 <= share <= 0.99
        else f"{rounded(100 * share, 2 if share < 0.01 else 4)}%"
    )


def _class_counts(codes: Codes, problem: Problem) -> Codes:
    """Bins by classes."""
    shape = (codes.max() + 1, problem.n_classes)
    return np.bincount(codes * shape[1] + problem.y, minlength=shape[0] * shape[1]).reshape(shape)


def _shown_target(
    codes: Codes, problem: Problem, classes: Sequence[str]
) -> tuple[NDArray[Any], str]:
    """The number; the positive class; or the class whose share differs most between the bars."""
    if problem.task is Task.NUMERIC:
        return problem.y, "mean"
    shown = 1
    if problem.task is Task.MULTICLASS:
        counts = _class_counts(codes, problem)
        expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / len(codes)
        shown = int(((counts - expected) ** 2 / expected.clip(1e-9)).sum(axis=0).argmax())
    return problem.y == shown, classes[shown]


def _strength(codes: Codes, problem: Problem) -> float:
    """The correlation ratio: the root of the share of the target's variance between the bins.

    Classes count as indicator columns (Goodman and Kruskal's tau). Under shuffling that share
    averages (bins - 1) / (rows - 1); we take that away, and two standard deviations more.
    """
    sizes = np.bincount(codes)
    n, bins = len(codes), np.count_nonzero(sizes)
    if problem.task is Task.NUMERIC:
        centred = (problem.y - problem.y.mean()) / (np.ptp(problem.y) or 1)
        total = float(np.square(centred).sum())
        between = (np.bincount(codes, centred) ** 2 / sizes.clip(1)).sum()
    else:
        counts = _class_counts(codes, problem).astype(np.float64)
        base = np.square(counts.sum(axis=0)).sum() / n
        total = n - base
        between = (np.square(counts).sum(axis=1) / sizes.clip(1)).sum() - base
    chance = (bins - 1 + 2 * np.sqrt(2 * (bins - 1))) / max(1, n - 1)
    if bins < 2 or total <= 0 or chance >= 1:
        return 0.0
    return float(np.sqrt(np.clip((between / total - chance) / (1 - chance), 0, 1)))

"""A column's histogram, with a label for each bar and a sentence that summarises it."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.stats.rounding import round_step
from flockstep.tables.schema import Kind
from flockstep.tables.wording import count, rounded, shorten, spell

MAX_BARS = 12
Codes = NDArray[np.intp]


@dataclass(frozen=True)
class Bins:
    codes: Codes  # the bar of each non-missing value
    labels: list[str]
    fine: Codes  # finer bins, for measuring the association with the target
    distinct: int
    summary: str


def bins_of(known: pd.Series, kind: Kind) -> Bins:
    """`known` is a column without its missing values."""
    if known.empty:
        return Bins(np.empty(0, np.intp), [], np.empty(0, np.intp), 0, "Empty in every row")
    if kind in (Kind.NUMBER, Kind.DATE):
        return _ranges(known.to_numpy("datetime64[us]" if kind is Kind.DATE else np.float64))
    return _lengths(known) if kind is Kind.TEXT else _categories(known, kind)


def _ranges(values: NDArray[Any]) -> Bins:
    """A bar for each value, if there are few. Otherwise, ranges of equal width, with open ends."""
    ordered = np.sort(values)
    distinct = ordered[np.r_[True, ordered[1:] != ordered[:-1]]]
    low, middle, high = (_show(ordered[i]) for i in (0, (len(ordered) - 1) // 2, -1))
    summary = f"{low} to {high}, median {middle}" if len(distinct) > 1 else f"Always {low}"
    if len(distinct) <= MAX_BARS:
        codes = np.searchsorted(distinct, values)
        return Bins(codes, _show_apart(distinct), codes, len(distinct), summary)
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
    # Binning the rows is the slow part, so one search serves both the bars and the fine bins.
    starts = np.union1d(edges, cuts)
    places = np.searchsorted(starts, values, "right")
    return Bins(
        codes=np.r_[0, np.searchsorted(edges, starts, "right")][places],
        labels=labels,
        fine=np.r_[0, np.searchsorted(cuts, starts, "right")][places],
        distinct=len(distinct),
        summary=summary,
    )


def _periods(ordered: NDArray[Any]) -> tuple[NDArray[Any], list[str]]:
    """Bin edges and labels in the largest unit (years, months, days...) that gives five bins."""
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
    """Round bin edges over the middle 98% of the values, so that outliers don't
    squeeze the rest.
    """
    tail = len(ordered) // 100
    low, high = ordered[[tail, -1 - tail]].clip(distinct[0], distinct[-1])
    if low == high:
        low, high = distinct[[0, -1]]
    # Both ends are divided by ten first, because `high - low` could overflow.
    step = round_step(high / 10 - low / 10, (MAX_BARS - 2) / 10)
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
    """The values as text, with as many digits as it takes to tell them apart."""
    for digits in range(4, 16):
        shown = [_show(value, digits) for value in values]
        if len(set(shown)) == len(shown):
            break
    return shown


def _lengths(texts: pd.Series) -> Bins:
    lengths = texts.astype("str").str.len().to_numpy(np.float64)
    bins = _ranges(lengths)
    summary = f"Text, typically {count(int(np.median(lengths)), 'character')} long"
    labels = [f"{label} characters" for label in bins.labels]
    return Bins(bins.codes, labels, bins.fine, texts.nunique(), summary)


def _categories(values: pd.Series, kind: Kind) -> Bins:
    codes, names = pd.factorize(values, sort=kind is Kind.BOOLEAN)
    sizes = np.bincount(codes)
    if kind is Kind.IMAGE:
        alike = np.zeros_like(codes)
        return Bins(alike, ["with an image"], alike, len(names), count(len(names), "image"))
    if kind is Kind.BOOLEAN:
        labels = ["yes" if name else "no" for name in names]
        share = values.to_numpy(bool).mean()
        return Bins(codes, labels, codes, len(names), f"Yes in {_percent(share)}")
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
    return Bins(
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

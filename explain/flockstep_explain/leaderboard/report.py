"""The leaderboard as JSON. The API and the command give the same."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from flockstep.measures.results import MEASURES
from flockstep.stats.estimates import Estimate
from flockstep_explain.leaderboard.standings import Entry, Standings


def report(standings: Standings, entries: Iterable[Entry]) -> dict[str, Any]:
    headline = standings.headline
    return {
        "metric": standings.metric.key,
        **with_error("score", headline.now if headline else None),
        **with_error("baseline", headline.baseline if headline else None),
        **with_error("with_scout", headline.with_scout if headline else None),
        **with_error("readable_score", headline.readable if headline else None),
        **with_error("change", headline.change if headline else None),
        "rows": standings.project.n_labelled,
        "development_rows": standings.project.n_development,
        "stale": standings.stale,
        "noise_floor": standings.floors and asdict(standings.floors),
        "features": [report_entry(entry) for entry in entries],
    }


def report_entry(entry: Entry) -> dict[str, Any]:
    feature = entry.feature
    row: dict[str, Any] = {"id": feature.pk, "name": feature.name, "status": feature.status}
    row |= {
        "origin": feature.origin,
        "author": feature.marked_credit,
        "provisional": feature.provisional,
    }
    row |= {"by_scout": feature.by_scout, "readable": feature.readable}
    for name in (*MEASURES, "joint"):
        row |= with_error(name, getattr(entry.measures, name, None))
    return row | {
        "gain_refitted": entry.gain_refitted,
        "flags": entry.flags,
        "twins": [twin.name for twin in entry.twins],
        "remark": entry.remark,
        "stale": entry.stale,
    }


def with_error(name: str, estimate: Estimate | None) -> dict[str, float | None]:
    if estimate is None:
        return {name: None, f"{name}_error": None}
    return {name: estimate.value, f"{name}_error": estimate.error}

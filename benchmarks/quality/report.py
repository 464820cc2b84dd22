"""Print ratios of losses and processor seconds. A cell without a result is left empty."""

from collections.abc import Callable
from statistics import geometric_mean

from benchmarks.quality.contenders import CONTENDERS
from benchmarks.quality.results import Result
from benchmarks.timing import print_table

Results = dict[str, dict[str, Result]]  # by table, then by contender
Column = dict[str, float]  # by table

# The contenders whose losses are compared, besides each with LightGBM's.
PAIRS = [("scout", "autogluon"), ("scout", "flockstep"), ("scout-features", "openfe")]


def print_report(title: str, results: Results) -> None:
    pairs = [(name, "lightgbm") for name in CONTENDERS if name != "lightgbm"] + PAIRS
    ratios = {f"{one} / {other}": loss_ratios(results, one, other) for one, other in pairs}
    _print(f"{title}: loss", list(results), ratios, "Geometric mean", geometric_mean, ".3f")

    seconds: dict[str, Column] = {}
    for name in CONTENDERS:
        own = {table: found[name] for table, found in results.items() if name in found}
        seconds[name] = {table: one.seconds for table, one in own.items()}
        seconds[f"{name}'s search"] = {
            table: one.search_seconds for table, one in own.items() if one.search_seconds
        }
    _print(f"{title}: processor seconds", list(results), seconds, "Total", sum, ",.1f")

    accepted = {name: _accepted(results, name) for name in CONTENDERS}
    _print(f"{title}: accepted suggestions", list(results), accepted, "Most", max, "d")
    _print_beside_openfe(title, results)


def _accepted(results: Results, name: str) -> Column:
    counts = {table: found[name].accepted for table, found in results.items() if name in found}
    return {table: count for table, count in counts.items() if count is not None}


def _print_beside_openfe(title: str, results: Results) -> None:
    """On the tables where both searches were run, each with the same stock model."""
    searches = ("openfe", "scout-features")
    both = {t: found for t, found in results.items() if found.keys() >= {"lightgbm", *searches}}
    if both:
        rows = [
            [
                name,
                f"{1 - geometric_mean(loss_ratios(both, name, 'lightgbm').values()):.1%}",
                f"{sum(found[name].search_seconds or 0 for found in both.values()):.1f}",
            ]
            for name in searches
        ]
        print_table([f"{title}: {', '.join(both)}", "LightGBM's loss saved", "Search, s"], rows)


def loss_ratios(results: Results, one: str, other: str) -> Column:
    return {
        table: found[one].loss / found[other].loss
        for table, found in results.items()
        if one in found and other in found
    }


def _print(
    title: str,
    tables: list[str],
    columns: dict[str, Column],
    last_row: str,
    summarise: Callable[[list[float]], float],
    style: str,
) -> None:
    columns = {name: column for name, column in columns.items() if column}
    if not columns:
        return
    rows = [
        [table, *(format(one[table], style) if table in one else "" for one in columns.values())]
        for table in tables
    ]
    summary = [last_row]
    for column in columns.values():
        part = f" ({len(column)} of {len(tables)})" if len(column) < len(tables) else ""
        summary.append(format(summarise(list(column.values())), style) + part)
    print_table([title, *columns], [*rows, summary])

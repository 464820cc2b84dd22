"""The values that a what-if can change, and the real rows that supply the new values."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from flockstep.errors import InputError
from flockstep.predicting.out_of_fold import SAMPLE_ROWS
from flockstep.stats.sampling import Rows
from flockstep.tables.wording import quote, some
from flockstep.vocabulary.notation import MISSING, TRUTHS, label_key
from flockstep_explain.workbench.analysis.conditions import Mask, read_date, read_number
from flockstep_explain.workbench.analysis.grids import Grid, Scale, build_grid, date_text, places_of
from flockstep_explain.workbench.analysis.typed import keys_labelled, typed_amount
from flockstep_explain.workbench.bench import Bench, Part

LEVERS = 12


@dataclass(frozen=True)
class Lever:
    """A value that a what-if can change. Send `key` with the new value."""

    key: str
    name: str
    value: str
    scale: Scale
    choices: list[str]  # the commonest values of a category, a boolean's, or a number's labels


@dataclass(frozen=True)
class Move:
    part: Part
    donor: Rows  # one row of the table that has the new value
    label: str


def levers_of(bench: Bench, rows: Rows) -> list[Lever]:
    """Levers for the most important features. A one-hot category has a single lever."""
    wholes: dict[tuple[int, ...], Part] = {}
    for whole in map(bench.whole, _parts_by_key(bench).values()):
        wholes.setdefault(whole.columns, whole)
    levers = []
    for part in sorted(wholes.values(), key=bench.weight, reverse=True)[:LEVERS]:
        values = bench.values(part, np.append(rows, bench.fitted.sample))
        grid = build_grid(values, part.notation.point)
        is_named = grid.scale in (Scale.BOOLEAN, Scale.CATEGORY) or (
            set(grid.labels) <= {*part.notation.labels.values(), MISSING}
        )
        choices = list(dict.fromkeys(grid.labels)) if is_named else []
        value = _own_label(part, values, grid)
        levers.append(Lever(_key(bench, part), part.name, value, grid.scale, choices))
    return levers


def moves_for(bench: Bench, rows: Rows, changes: Mapping[str, str]) -> list[Move]:
    """Find a donor row for each change. The one-hot columns of a category share one donor."""
    parts = _parts_by_key(bench)
    if unknown := [key for key in changes if key not in parts]:
        raise InputError(f"No accepted feature has the key {some(unknown)}.")
    pool = np.append(rows, np.arange(len(bench.problem.y)))
    together = defaultdict(list)
    for key in changes:
        together[bench.whole(parts[key]).columns].append(key)
    moves = []
    for keys in together.values():
        whole = bench.whole(parts[keys[0]])
        found = [_donors(parts[key], bench.values(parts[key], pool), changes[key]) for key in keys]
        donor = pool[np.logical_and.reduce([fits for fits, _ in found])][:1]
        if not len(donor):
            raise InputError(f"“{whole.name}” has one value at a time. None fits these changes.")
        label = bench.part_texts(whole, donor)[0] if whole.category else found[0][1]
        moves.append(Move(whole, donor, label))
    return moves


def _key(bench: Bench, part: Part) -> str:
    return f"{bench.features[part.position].pk}.{part.index}"


def _parts_by_key(bench: Bench) -> dict[str, Part]:
    positions = range(len(bench.features))
    return {_key(bench, part): part for at in positions for part in bench.parts(at)}


def _own_label(part: Part, values: "pd.Series[Any]", grid: Grid) -> str:
    """The label of the first of `values`, which belongs to the row being explained."""
    own = build_grid(values[:1], part.notation.point)
    return grid.labels[-1] if own.has_missing else own.labels[0]


def _donors(part: Part, values: "pd.Series[Any]", typed: str) -> tuple[Mask, str]:
    """A mask of the `values` that match the typed one (or the nearest to it), and its label."""
    notation = part.notation
    grid = build_grid(values[:SAMPLE_ROWS], notation.point)
    is_date, ordered = grid.scale is Scale.DATE, grid.scale in (Scale.NUMBER, Scale.DATE)
    # The label is rounded, so another row's value could be nearer to it than the row's own.
    if ordered and typed == _own_label(part, values, grid):
        return np.arange(len(values)) == 0, typed
    if not ordered and (shown := _as_shown(part, values, typed)) is not None:
        return (values == shown).to_numpy(bool), shown
    labelled = keys_labelled(typed, notation) if grid.scale is Scale.NUMBER else []
    if not labelled and typed.casefold() in (MISSING, "unknown") and values.hasnans:
        return values.isna().to_numpy(), typed
    if not ordered or values.isna().all() or (not labelled and typed.casefold() == MISSING):
        raise InputError(f"“{part.name}” is never {quote(typed)} in the development rows.")
    if is_date:
        wanted = read_date(typed).timestamp()
    else:
        wanted = (
            read_number(labelled[0]) * notation.scale if labelled else typed_amount(typed, notation)
        )
    places = places_of(values)
    nearest = places[np.nanargmin(np.abs(places - wanted))]
    label = date_text(nearest) if is_date else notation.point(nearest)
    remark = "" if np.isclose(nearest, wanted, 1e-9, 0) else " (the nearest in the table)"
    return places == nearest, label + remark


def _as_shown(part: Part, values: "pd.Series[Any]", typed: str) -> str | None:
    """The category that the text means, matched by label, in any letter case, or by its code."""
    seen = values.dropna().unique().tolist()
    spellings = [typed, part.notation.labels.get(label_key(typed), typed)]
    if isinstance(values.dtype, pd.CategoricalDtype) and typed.casefold() in TRUTHS:
        spellings.append(values.cat.categories[int(TRUTHS[typed.casefold()])])
    alike = (
        text for spelling in spellings for text in seen if text.casefold() == spelling.casefold()
    )
    return typed if typed in seen else next(alike, None)

"""Read new rows with a table's types, and find which of them the table already has."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.errors import InputError
from flockstep.tables.columns import Table
from flockstep.tables.reading import NO_FORMATS, match_columns
from flockstep.tables.schema import Formats, Kind, ReadOptions
from flockstep.tables.uploads import Progress, read_upload, unheeded
from flockstep.tables.wording import count, quote, some
from flockstep.zeros import spelled_as

NEARLY_ALL = 0.98


@dataclass(frozen=True)
class NewRows:
    frame: pd.DataFrame  # with the table's own columns, in its order
    notes: tuple[str, ...]
    images: Iterable[tuple[str, bytes]]
    originals: tuple[tuple[str, str], ...]


def read_new_rows(
    path: Path,
    options: ReadOptions,
    *,
    types: Mapping[str, Kind],
    target: str,
    convert: bool,
    formats: Formats = NO_FORMATS,
    progress: Progress = unheeded,
    limit: int | None = None,
) -> NewRows:
    """`types` has every column of the table. Without `convert`, no image is opened."""
    upload = read_upload(
        path,
        options,
        target=target,
        convert=convert,
        progress=progress,
        types=types,
        formats=formats,
        limit=limit,
    )
    table: Table = upload.table
    found = match_columns(types, table.frame.columns)
    if missing := [name for name in types if name not in found]:
        raise InputError(
            f"The new rows lack {count(len(missing), 'column')} of the table: {some(missing, 12)}. "
            "Every column must be there, even if it is empty."
        )
    if unknown := [name for name in table.frame.columns if name not in found.values()]:
        note = f"Left out, as the table has no such column: {some(unknown)}."
        table = replace(table, notes=(*table.notes, note))
    frame = table.frame[[found[name] for name in types]].set_axis(list(types), axis=1)
    return NewRows(frame, table.notes, upload.images, upload.originals)


def typed_like(old: pd.Series, new: pd.Series) -> pd.Series:
    """`new`, written as in `old`: 12.0 stays the integer 12, and codes keep their leading zeros."""
    if (
        old.dtype == "int64"
        and new.dtype == "float64"
        and ((new % 1 == 0) & (new.abs() <= 2**53)).all()
    ):
        return new.astype("int64")
    return spelled_as(old, new)


def export_stamps(both: pd.DataFrame, n_old: int, excluded: Sequence[str]) -> list[str]:
    """The excluded columns to ignore when comparing rows, such as the date of the export.

    All are ignored if the other columns identify the table's rows. If they don't, an excluded name
    or address may be needed for that, so only the columns that are constant in the new rows are
    ignored.
    """
    if excluded and _tells_apart(both.iloc[:n_old].drop(columns=list(excluded))):
        return list(excluded)
    return [name for name in excluded if both[name].iloc[n_old:].nunique(dropna=False) == 1]


def late_labels(both: pd.DataFrame, n_old: int, target: str) -> pd.Series:
    """For each of the first `n_old` rows that lacks a label, the later row that brings it.

    The two must be equal in every other cell.
    """
    is_old, lacks = np.arange(len(both)) < n_old, both[target].isna().to_numpy()
    if not lacks[is_old].any():
        return pd.Series(dtype=np.intp)
    rest = pd.util.hash_pandas_object(both.drop(columns=target), index=False)
    whole = pd.util.hash_pandas_object(both, index=False)
    brings = ~is_old & ~lacks
    brings[n_old:] &= ~_occurred(whole, n_old)

    def numbered(chosen: NDArray[np.bool_]) -> pd.DataFrame:
        """Equal rows are paired in their order."""
        hashes = rest[chosen]
        turn = hashes.groupby(hashes).cumcount()
        return pd.DataFrame({"hash": hashes, "turn": turn, "row": np.flatnonzero(chosen)})

    pairs = numbered(is_old & lacks).merge(numbered(brings), on=["hash", "turn"])
    return pd.Series(pairs["row_y"].to_numpy(), pairs["row_x"].to_numpy())


def unseen_rows(
    both: pd.DataFrame, n_old: int, ids: Sequence[str], stamps: Sequence[str], notes: list[str]
) -> NDArray[np.intp]:
    """Which of the rows after the first `n_old` the table does not have yet.

    Rows are compared by `ids`, if those are nearly unique. Otherwise they must be equal in every
    cell but their `stamps`. In a table with many equal rows that proves nothing, so rows are
    skipped only if the file holds the whole table, or nothing but old rows.
    """
    whole = pd.util.hash_pandas_object(both.drop(columns=list(stamps)), index=False)
    seen = _occurred(whole, n_old)
    if ids and _tells_apart(both[list(ids)].iloc[:n_old].dropna()):
        named = pd.util.hash_pandas_object(both[list(ids)], index=False)
        has_id = both[list(ids)].iloc[n_old:].notna().all(axis=1).to_numpy()
        same_id = named.iloc[n_old:].isin(named.iloc[:n_old]).to_numpy() & has_id
        changed = same_id & ~whole.iloc[n_old:].isin(whole.iloc[:n_old]).to_numpy()
        where = ", ".join(f"{row + 1:,}" for row in np.flatnonzero(changed)[:3])
        if changed.sum() > max(1, same_id.sum() / 2):
            raise InputError(
                f"{count(int(changed.sum()), 'row')} have the {quote(ids[0])} of a row in the "
                f"table, but other values (the file's rows {where}). Give new rows new ids, or "
                "leave these out. "
                "An old row can get a missing label, but is otherwise never changed."
            )
        if changed.any():
            rows = count(int(changed.sum()), "row")
            notes.append(
                f"The file has other values for {rows} (such as its row {where}). The table's "
                "values are left unchanged."
            )
        seen |= same_id
        again = np.flatnonzero(named.iloc[n_old:].duplicated().to_numpy() & has_id & ~seen)
        if len(again):
            notes.append(
                f"The file repeats a new {quote(ids[0])} in {count(len(again), 'row')} (such as "
                f"its row {again[0] + 1:,}). All of them are added."
            )
    elif not (_tells_apart(whole.iloc[:n_old]) or seen.sum() == n_old):
        # A few new rows may all equal old ones by chance. Different stamps show that they are new.
        seen &= _occurred(pd.util.hash_pandas_object(both, index=False), n_old).all()
    return np.flatnonzero(~seen)


def _occurred(hashes: "pd.Series[int]", n_old: int) -> NDArray[np.bool_]:
    """For each new row, whether it repeats an old one. An old row is matched at most once."""
    old, new = hashes.iloc[:n_old], hashes.iloc[n_old:]
    occurred = new.groupby(new).cumcount() < new.map(old.value_counts())
    return occurred.to_numpy(np.bool_, copy=True)


def _tells_apart(values: "pd.DataFrame | pd.Series[int]") -> bool:
    """Whether nearly all the rows are distinct."""
    return bool(len(values.drop_duplicates()) >= NEARLY_ALL * len(values))

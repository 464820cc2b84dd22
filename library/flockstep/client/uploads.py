"""Turn tables and their options into the fields of an upload."""

import os
import shutil
import tempfile
import warnings
from collections.abc import Iterable, Mapping
from pathlib import Path

import pandas as pd
import pyarrow as pa

from flockstep.client.connection import File
from flockstep.errors import FlockstepError
from flockstep.tables.limits import MAX_FILE_BYTES, check_bytes, check_shape
from flockstep.tables.schema import ReadOptions
from flockstep.tables.wording import quote, some, spell

Data = pd.DataFrame | str | os.PathLike[str]
Names = str | Iterable[str]

ROW_MARK = "flockstep: row"


def file_of(data: Data) -> File:
    """A DataFrame goes as Parquet, which keeps its types, and a folder as a ZIP."""
    if isinstance(data, pd.DataFrame):
        return "table.parquet", _parquet(data)
    if not isinstance(data, str | os.PathLike):
        raise FlockstepError(f"Give a DataFrame or a file's path, not a {type(data).__name__}.")
    path = Path(data).expanduser()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            if data and path.is_dir():
                path = Path(shutil.make_archive(f"{scratch}/{path.resolve().name}", "zip", path))
            check_bytes("The file", path.stat().st_size, MAX_FILE_BYTES)
            return path.name, path.read_bytes()
    except OSError as error:
        raise FlockstepError(f"{quote(data)} can't be read: {error.strerror}.") from None


def marked(rows: Data) -> Data:
    """Add a constant column, so that the reader skips no row as empty or as a row of units."""
    return rows.assign(**{ROW_MARK: 1}) if isinstance(rows, pd.DataFrame) else rows


def lined_up(table: pd.DataFrame, rows: Data) -> pd.DataFrame:
    """`table` has the ids, then the predictions. A frame keeps its index, and a file its ids."""
    predicted = table.loc[:, "prediction":]
    if not isinstance(rows, pd.DataFrame):
        return predicted.join(table.drop(columns=predicted.columns))
    if len(predicted) != len(rows):
        raise FlockstepError("The last row looks like a row of totals. Leave it out.")
    return predicted.set_axis(rows.index)


def column_names(names: Names | None) -> list[str] | None:
    """A form can't hold an empty list, so one empty name stands for it."""
    if names is None:
        return None
    return [str(name) for name in (names if pd.api.types.is_list_like(names) else [names])] or [""]


def reading_options(given: Mapping[str, str]) -> Mapping[str, str]:
    """Refuse a misspelt option, which the server would ignore."""
    if unknown := [name for name in given if name not in ReadOptions.__dataclass_fields__]:
        raise FlockstepError(f"There is no option {some(unknown)}.")
    return given


def pass_on(notes: Iterable[str]) -> None:
    """Show each note as a warning at the caller's line."""
    for note in notes:
        warnings.warn(note, stacklevel=3)


def _parquet(frame: pd.DataFrame) -> bytes:
    import pyarrow.parquet as pq

    check_shape(*frame.shape)
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    columns = [_column(values) for _, values in frame.items()]
    names = list(map(str, frame.columns))
    if repeated := sorted({name for name in names if names.count(name) > 1}):
        raise FlockstepError(f"More than one column is named {some(repeated)}.")
    file = pa.BufferOutputStream()
    pq.write_table(pa.table(columns, names), file)
    return bytes(file.getvalue())


def _column(values: pd.Series) -> pa.Array:
    """Values of mixed types, or of a type that Parquet lacks, become text."""
    if isinstance(values.dtype, pd.CategoricalDtype):
        values = values.astype(object)
    try:
        column = pa.array(values)
        if not isinstance(column.type, pa.BaseExtensionType):
            return column
    except (pa.ArrowException, OverflowError):
        pass
    return pa.array(values.astype(object).map(spell, na_action="ignore"), pa.string())

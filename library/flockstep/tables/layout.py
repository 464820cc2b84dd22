"""Find the table in a grid of cells: its header, and the rows that are not data."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate
from unicodedata import normalize

import pyarrow as pa
import pyarrow.compute as pc

from flockstep.errors import InputError
from flockstep.tables.limits import check_shape
from flockstep.tables.numbers import NO_NUMBER
from flockstep.tables.schema import AmbiguityError
from flockstep.tables.wording import count, quote, some, spell

TOP_ROWS = 60  # how many rows are looked at to find the header
TITLE_ROWS = 5
_FIGURE = re.compile(r"[-+−($€£]*\d[\d.,:/\s-]*(e[-+]?\d+)?[)%]?", re.IGNORECASE)
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum(me)?:?|gesamt:?", re.IGNORECASE)
_ONE_ANSWER = ("Response", "Open-Ended Response")  # what SurveyMonkey writes below a question


@dataclass(frozen=True)
class Cells:
    """A table whose text has not been interpreted yet."""

    table: pa.Table
    notes: tuple[str, ...] = ()
    separator: str = ""


def is_figure(cell: str) -> bool:
    """Whether a cell looks like a number or a date, and so unlike a column's name."""
    return _FIGURE.fullmatch(cell.strip()) is not None


def find_header(rows: Sequence[Sequence[str]]) -> int:
    """The position of the header among a file's first rows, below any title or export details."""
    filled = {i: {j for j, cell in enumerate(row) if cell.strip()} for i, row in enumerate(rows)}
    filled = {i: columns for i, columns in filled.items() if columns}
    if not filled:
        raise InputError("The file is empty.")
    uses = Counter(column for columns in filled.values() for column in columns)
    used = {column for column, n in uses.items() if n > len(filled) / 10}
    details = {i for i in filled if i < 10 and len(filled[i]) <= 2 and _is_detail(rows[i])}
    wide = [i for i in filled if len(filled[i]) > len(used) / 2 and i not in details]
    first = next(iter(filled))
    if first + 1 < len(rows) and _are_options(rows[first], rows[first + 1]):
        return first
    if not wide or (len(used) > 1 and used - filled[first] == {0}):
        return first  # pandas and R leave the first column unnamed
    # A wide row with gaps or repeats is a row of group names if the next row names every column.
    for i in wide[:3]:
        if used - {0} <= filled[i] and _are_distinct(rows[i]):
            names_figures = any(map(is_figure, rows[i + 1])) if i + 1 < len(rows) else False
            return i if names_figures and not any(map(is_figure, rows[i])) else wide[0]
    return wide[0]


def named_header(option: str, rows: int) -> int:
    """The position of the header that --header-row names, in a file of `rows` rows."""
    if not (option.isdecimal() and len(option) < 10 and 1 <= int(option) <= rows):
        raise AmbiguityError(
            f"--header-row is a number from 1 to {rows:,}, not {quote(option)}.", "header_row"
        )
    return int(option) - 1


def header_advice(names: Sequence[str]) -> str:
    """Advice to add to an error message, if these column names look like a row of data."""
    if not any(map(is_figure, names)):
        return ""
    return (
        " The first row looks like data. If the file has no header row, add one that names the "
        "columns; if it has one elsewhere, give --header-row."
    )


def _are_options(names: Sequence[str], row: Sequence[str]) -> bool:
    """Whether `row` is SurveyMonkey's second header row, which lists each question's options."""
    if not row or row[0].strip() or not names[0].strip():
        return False
    by_id = re.fullmatch(r"(?i)respondent[ _]?id", names[0].strip()) and "" in names
    return bool(by_id) or any(cell.strip() in _ONE_ANSWER for cell in row)


def _with_one_header(cells: Cells) -> Cells:
    """Reduce the two or three header rows of Qualtrics and SurveyMonkey to one."""
    table, names = cells.table, cells.table.column_names
    corner = [_texts(column) for column in table.slice(0, 2).columns[:12] if len(column)]
    if not corner:
        return cells
    ids = [top[-1].startswith('{"ImportId"') for top in corner]
    worded = {("StartDate", "Start Date"), ("ResponseId", "Response ID")}
    if any(ids) or worded.intersection(zip(names, (top[0] for top in corner), strict=False)):
        note = "Skipped the question texts that Qualtrics writes below the header."
        skipped = len(corner[0]) if any(ids) else 1
        return replace(cells, table=table.slice(skipped), notes=(*cells.notes, note))
    if corner[0][0] or not _are_options(names, row := [_texts(c[:1])[0] for c in table.columns]):
        return cells
    questions: Iterator[str] = accumulate(names, lambda last, name: name.strip() or last)
    joined = [
        name if option in ("", *_ONE_ANSWER) else f"{question}: {option}"
        for name, question, option in zip(names, questions, row, strict=True)
    ]
    note = "The second row holds the questions' options, which are added to the columns' names."
    return replace(cells, table=table.slice(1).rename_columns(joined), notes=(*cells.notes, note))


def _are_distinct(row: Sequence[str]) -> bool:
    names = [name for cell in row if (name := cell.strip())]
    return len(set(names)) == len(names)


def _is_detail(row: Sequence[str]) -> bool:
    """Whether a row is a comment, or a label and its value, such as "Exported:" and a date."""
    first, *rest = (cell.strip() for cell in row if cell.strip())
    if rest:
        return first.endswith(":") and not rest[0].endswith(":")
    return first.startswith(("# ", "//"))


def headed_by(cells: Cells, is_name: Callable[[str], bool]) -> Cells:
    """If no column name passes `is_name`, take the row with such a cell as the header.

    With only one or two columns of text, nothing else tells a title from a header.
    """
    table = cells.table
    if any(map(is_name, table.column_names)):
        return cells
    rows = list(zip(*map(_texts, table.slice(0, TOP_ROWS).columns), strict=True))
    found = [i for i, row in enumerate(rows) if any(map(is_name, row))]
    if len(found) != 1 or found[0] >= TITLE_ROWS or table.num_columns > 2:
        return cells
    return replace(cells, table=table.slice(found[0] + 1).rename_columns(rows[found[0]]))


def title_notes(rows_above: Sequence[Sequence[str]]) -> tuple[str, ...]:
    lines = [line for row in rows_above if (line := " ".join(row).strip())]
    return (f"Skipped above the header: {some(lines, 3)}.",) if lines else ()


def table_of(
    names: Sequence[str], columns: Sequence[Sequence[object]], shown: Sequence[str] = ()
) -> pa.Table:
    """An Arrow table from Python values. `shown` overrides what `shown_as` returns for a column."""
    arrays, fields = list(map(_column_of, columns)), []
    for i, (name, values, array) in enumerate(zip(names, columns, arrays, strict=True)):
        mixed = array.type == pa.string() and float in set(map(type, values))
        how = (shown[i] if shown else "") or ("." if mixed else "")
        fields.append(pa.field(name, array.type, metadata={"shown": how}))
    return pa.table(arrays, schema=pa.schema(fields))


def shown_as(column: pa.Field) -> str:
    """ "." if we wrote the column's numbers as text, "%" if as percentages, and otherwise empty.

    Such numbers have a decimal point, whatever decimal separator the owner chose.
    """
    return str((column.metadata or {}).get(b"shown", b"").decode())


def _column_of(values: Sequence[object]) -> pa.Array:
    """Python values as one column, which is text when they are of mixed types."""
    types = set(map(type, values)) - {type(None)}
    if len(types) == 1 or types == {int, float}:
        try:
            return pa.array(values)
        except (pa.ArrowException, OverflowError):
            pass
    return pa.array([None if value is None else spell(value) for value in values], pa.string())


def tidy(cells: Cells) -> Cells:
    """Drop empty rows and unnamed empty columns, and give each column one clean name."""
    check_shape(cells.table.num_rows, cells.table.num_columns)
    cells = _with_one_header(cells)
    table = cells.table
    names = [" ".join(normalize("NFC", name).split()) for name in table.column_names]
    keep = [i for i, name in enumerate(names) if name or not _all(_blank(table.column(i)))]
    names = [names[i] or f"Unnamed: {i}" for i in keep]
    if repeated := [name for name, n in Counter(names).items() if n > 1]:
        advice = header_advice(names) or " Give each its own name."
        raise InputError(f"More than one column is named {some(repeated)}.{advice}")
    table = _without_empty_rows(table.select(keep).rename_columns(names))
    if not table.num_rows or not names:
        raise InputError("The file has a header but no rows." if names else "The file is empty.")
    return replace(cells, table=table)


def without_margins(cells: Cells) -> Cells:
    """Drop a row of units below the header, and a row of totals below the data."""
    table, notes = cells.table, list(cells.notes)
    if table.num_rows < 3:
        return cells
    if units := _units(table):
        table = table.slice(1)
        notes.append(f"Skipped a row of units below the header: {some(units)}.")
    if label := _total_label(table):
        table = table.slice(0, table.num_rows - 1)
        notes.append(f"Skipped the last row, {quote(label)}, after {count(len(table), 'row')}.")
    return replace(cells, table=table, notes=tuple(notes))


def _units(table: pa.Table) -> list[str]:
    """The units in the first row: its words above numeric columns, if that row holds no data."""
    units, words, dashes = [], 0, []
    for column in table.slice(0, 20).columns:
        first, *below = _texts(column)
        if is_figure(first):
            return []
        figures = [is_figure(cell) for cell in below if cell.lower() not in NO_NUMBER]
        if first == "-":
            dashes.append(first)
        elif first.lower() not in NO_NUMBER:
            words += 1
            units += [first] if figures and all(figures) else []
    if not words:
        return dashes[:1]
    return units if table.num_columns > 1 and len(units) > words / 2 else []


def _total_label(table: pa.Table) -> str:
    """The last row's label if it is a row of totals: a word such as Total, followed by numbers."""
    last = [_texts(column)[0] for column in table.slice(table.num_rows - 1).columns]
    words = [i for i, cell in enumerate(last) if cell and not is_figure(cell)]
    if len(words) != 1 or not _TOTAL.fullmatch(last[words[0]]) or any(last[: words[0]]):
        return ""
    column = table.column(words[0])
    return last[words[0]] if pc.sum(pc.equal(column, column[-1])).as_py() == 1 else ""


def _texts(column: pa.ChunkedArray) -> list[str]:
    return ["" if value is None else spell(value).strip() for value in column.to_pylist()]


def _without_empty_rows(table: pa.Table) -> pa.Table:
    empty = pa.scalar(True)
    for column in table.columns:
        empty = pc.and_(empty, _blank(column))
        if not pc.any(empty).as_py():
            return table
    return table.filter(pc.invert(empty)) if table.num_columns else table


def _blank(column: pa.ChunkedArray) -> pa.ChunkedArray:
    if column.type not in (pa.string(), pa.large_string()):
        return column.is_null()
    return pc.or_(pc.equal(column, ""), pc.utf8_is_space(column)).fill_null(True)


def _all(mask: pa.ChunkedArray) -> bool:
    return bool(pc.all(mask, min_count=0).as_py())

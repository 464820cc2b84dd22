"""Split CSV, TSV and other delimited text into cells."""

import csv
import io
import re
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from flockstep.errors import InputError
from flockstep.tables.layout import (
    TOP_ROWS,
    Cells,
    find_header,
    is_figure,
    named_header,
    title_notes,
)
from flockstep.tables.limits import MAX_ITEM_BYTES, check_shape
from flockstep.tables.wording import count, quote

_SEPARATORS = "\t;,|"  # on a tie the earlier wins, as decimal commas also split rows evenly
_ONE_COLUMN = "\x1f"
_TOP_BYTES = 1 << 18
_EXCEL_HINT = re.compile(rb'"?sep=([\t;,|])"?[\r\n]+')
# MTurk's results end with these columns, and leave out a row's trailing empty cells.
_MTURK = ["Approve", "Reject"]

csv.field_size_limit(MAX_ITEM_BYTES)


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: list[str]
    above: list[list[str]]
    lines: int  # up to and including the header
    start: int  # the byte at which the data starts
    rows: int  # how many rows below the header were looked at
    fit: float  # the share of them that are as wide as the header
    spaced: bool  # a space follows each delimiter
    broken: bool  # some cell holds a line break
    quoted: bool = True

    @property
    def crowded(self) -> bool:
        """Whether the line right above the header has text but no delimiter."""
        return bool(self.above) and len(self.above[-1]) == 1 and bool(self.above[-1][0])


def read_delimited(data: bytes, header_row: str = "") -> Cells:
    """Find the delimiter and the header, and split the rows. `data` must be UTF-8."""
    hint = _EXCEL_HINT.match(data)
    start = hint.end() if hint else 0
    top = data[start : start + _TOP_BYTES].decode(errors="ignore")
    above = io.StringIO(top, newline="").readlines() if header_row else []
    above = above[: named_header(header_row, len(above))] if header_row else []
    start, top = start + len("".join(above).encode()), top[len("".join(above)) :]
    layout = _find_layout(top, hint[1].decode() if hint else _SEPARATORS, named=bool(header_row))
    layout = replace(layout, lines=layout.lines + bool(hint) + len(above))
    check_shape(0, len(layout.header))
    if not header_row:
        _check_header(layout)
    body = pa.py_buffer(data).slice(start + layout.start)
    quoted = data.find(b'"', start + layout.start) >= 0
    if quoted and layout.separator in ("\t", _ONE_COLUMN):
        # Unpaired quotation marks are ordinary characters.
        quoted = _quotes_are_paired(body, layout.separator)
    if quoted and (escape := _backslash_escape(data, body, layout.separator)):
        raise InputError(
            f'Line {escape:,} escapes a quotation mark with a backslash (\\"), as MySQL does. '
            'In CSV it is doubled (""). Export the table that way, or replace each \\" with "".'
        )
    layout = replace(layout, quoted=quoted)
    lines = _count_lines(body)
    if not quoted:
        check_shape(lines, len(layout.header))
    if quoted and layout.spaced:
        return _read_by_line(body, layout)
    # Arrow is faster when it need not look for line breaks in cells, and most files have none.
    if not (quoted and layout.broken):
        with suppress(pa.ArrowInvalid):
            cells = _read_at_once(body, layout, line_breaks=False)
            if not quoted or len(cells.table) == lines:
                return cells
    if quoted and _quotes_are_paired(body, layout.separator):
        with suppress(pa.ArrowInvalid):
            cells = _read_at_once(body, layout, line_breaks=True)
            return _with_swallowed_rows(cells, body, layout)
    return _read_by_line(body, layout)


def _backslash_escape(data: bytes, body: pa.Buffer, separator: str) -> int:
    """The line of the first quote that is escaped with a backslash. 0 if the file is valid CSV."""
    at = data.find(b'\\"') if b"\\" in data else -1
    return 0 if at < 0 or _quotes_are_paired(body, separator) else data.count(b"\n", 0, at) + 1


def _with_swallowed_rows(cells: Cells, body: pa.Buffer, layout: _Layout) -> Cells:
    """Handle two stray quotes, which make one cell of all the rows between them.

    The sign is that every line is a complete row when quotes are ignored.
    """
    try:
        by_line = _read_at_once(body, replace(layout, quoted=False), line_breaks=False)
    except pa.ArrowInvalid:
        return cells
    if len(by_line.table) == len(cells.table):
        return cells
    broken = (c.filter(pc.match_substring_regex(c, r"[\r\n]")) for c in cells.table.columns)
    cell = next(quote(texts[0]) for texts in broken if len(texts))
    if layout.separator == "\t":  # TSV files seldom use quoting, and their cells hold no tabs
        note = f"A stray quotation mark comes before {cell}, so all such marks are read as text."
        return replace(by_line, notes=(*cells.notes, note))
    note = (
        f"Lines between quotation marks are one cell, such as {cell}. If they are rows, "
        f"{count(len(by_line.table) - len(cells.table), 'row')} are lost: remove those marks."
    )
    return replace(cells, notes=(*cells.notes, note))


def _count_lines(body: pa.Buffer) -> int:
    """Several times faster than bytes.count."""
    codes = np.frombuffer(body, np.uint8)[:-1]
    blocks = np.array_split(codes, len(codes) // _TOP_BYTES + 1)
    return 1 + sum(int(np.count_nonzero(block == ord("\n"))) for block in blocks)


def _find_layout(top: str, separators: str, *, named: bool) -> _Layout:
    """The delimiter that splits the first rows most evenly, or a single column if none does."""
    tables = list(
        filter(
            _is_table, (_try(top, separator, named) for separator in separators if separator in top)
        )
    )
    if not tables:
        return _try(top, _ONE_COLUMN, named)
    return max(tables, key=lambda t: (round(t.fit, 1), not t.crowded, len(t.header)))


def _check_header(layout: _Layout) -> None:
    names = [name for name in layout.header if name.strip()]
    numbered = names == [str(i) for i in range(len(names))]  # as pandas names columns
    if len(names) > 1 and all(map(is_figure, names)) and not numbered:
        raise InputError(
            f"The first row, {quote(layout.separator.join(names))}, holds only numbers. "
            "Add a header row that names the columns. If these are their names, give --header-row."
        )


def _try(top: str, separator: str, named: bool) -> _Layout:
    """The layout that the file's first rows would have with this delimiter."""
    source = io.StringIO(top, newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    records = [(row, reader.line_num, source.tell()) for row in islice(reader, TOP_ROWS)]
    rows = [row for row, _, _ in records]
    at = 0 if named else find_header(rows)
    header, lines, start = records[at]
    widths = Counter(len(row) for row in rows[at + 1 :] if any(map(str.strip, row)))
    if header[-2:] == _MTURK:
        widths = Counter(max(width, len(header)) for width in widths.elements())
    line = top[records[at - 1][2] if at else 0 : start]
    return _Layout(
        separator=separator,
        header=header,
        above=rows[:at],
        lines=lines,
        start=len(top[:start].encode()),
        rows=widths.total(),
        broken=reader.line_num > len(rows),
        fit=(widths[len(header)] + widths[len(header) + 1] / 2 + 1) / (widths.total() + 1),
        spaced=line.count(separator + " ") >= max(1, len(header) - 1),
    )


def _is_table(layout: _Layout) -> bool:
    """Whether this is a table under a title, and not one column whose cells contain commas."""
    if len(layout.header) < 2:
        return False
    titles = [row for row in layout.above if any(row)]
    if not titles or len(titles[0]) > 1:
        return True
    if all(map(is_figure, layout.header)):
        return False
    if layout.crowded:
        return layout.fit >= 0.9 and layout.rows >= 3 and not layout.spaced
    return layout.fit >= 0.7 and layout.rows >= 1


def _quotes_are_paired(body: pa.Buffer, separator: str) -> bool:
    """Whether every quote is closed. Arrow silently reads the rows after an open one as a cell."""
    ends = rf"{separator}\r\n"
    cell = rf'(?:"(?:[^"]|"")*" *|[^"{ends}][^{ends}]*|)'
    offsets = pa.array([0, body.size], pa.int64()).buffers()[1]
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, body])
    return bool(pc.match_substring_regex(whole, rf"\A(?:{cell}[{ends}])*{cell}\z")[0].as_py())


def _read_at_once(body: pa.Buffer, layout: _Layout, *, line_breaks: bool) -> Cells:
    ids = [str(i) for i in range(len(layout.header))]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(body),
        pyarrow.csv.ReadOptions(column_names=ids, block_size=1 << 22),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator,
            quote_char='"' if layout.quoted else False,
            newlines_in_values=line_breaks,
        ),
        pyarrow.csv.ConvertOptions(
            column_types=dict.fromkeys(ids, pa.large_string()),
            null_values=[""],
            strings_can_be_null=True,
            check_utf8=False,
        ),
    )
    if layout.spaced:
        table = pa.table([pc.ascii_ltrim(column, " ") for column in table.columns], names=ids)
    return Cells(table.rename_columns(layout.header), title_notes(layout.above), layout.separator)


def _read_by_line(body: pa.Buffer, layout: _Layout) -> Cells:
    """Read with Python's csv module. It is slower than Arrow, but allows trailing empty cells and
    footnotes, and can name a bad line.
    """
    width = len(layout.header)
    named = max((i for i, name in enumerate(layout.header, 1) if name.strip()), default=1)
    named = 2 if layout.header[-2:] == _MTURK else named
    reader = csv.reader(
        io.StringIO(str(body, "utf-8"), newline=""),
        delimiter=layout.separator,
        skipinitialspace=layout.spaced,
        quoting=csv.QUOTE_MINIMAL if layout.quoted else csv.QUOTE_NONE,
        strict=True,
    )
    rows: list[list[str]] = []
    footnotes: list[tuple[int, list[str]]] = []
    line = layout.lines + 1
    try:
        for row in reader:
            if len(row) >= named and not "".join(row[width:]).strip():
                if footnotes and any(row):
                    raise _uneven(*footnotes[0], layout)
                rows.append(row + [""] * (width - len(row)))
            elif "".join(row).strip():
                if len(row) > 1:
                    raise _uneven(line, row, layout)
                footnotes.append((line, row))
            line = layout.lines + reader.line_num + 1
    except csv.Error:
        raise InputError(
            f"Line {line:,} has a quotation mark that does not enclose a whole cell. "
            'Close it, and double any quotation mark inside a quoted cell ("").'
        ) from None
    if footnotes and not rows:
        raise _uneven(*footnotes[0], layout)
    columns = [pa.array([row[i] for row in rows], pa.string()) for i in range(width)]
    notes = [f"Skipped line {n:,}, below the table: {quote(row[0])}." for n, row in footnotes[:5]]
    return Cells(
        pa.table(columns, names=layout.header),
        (*title_notes(layout.above), *notes),
        layout.separator,
    )


def _uneven(line: int, row: list[str], layout: _Layout) -> InputError:
    advice = (
        "Give every row the same number of cells, and put text that holds a delimiter or a line "
        "break in double quotes."
    )
    if line == layout.lines + 1 and len(row) == len(layout.header) + 1:
        advice = (
            "If the first cells are row names, as R's write.table saves them, write the file with "
            f"row.names = FALSE, or add a name for them to the header. Or else: g{advice[1:]}"
        )
    return InputError(
        f"Line {line:,} has {count(len(row), 'cell')} but the header has {len(layout.header)}: "
        f"{quote(layout.separator.join(row))}. {advice}"
    )

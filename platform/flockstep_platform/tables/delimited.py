"""CSV and its relatives, split into cells of text."""

import csv
import io
import re
from collections import Counter
from dataclasses import dataclass, replace
from itertools import islice

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from flockstep_platform.errors import InputError
from flockstep_platform.tables.layout import TOP_ROWS, Cells, find_header, is_figure, title_notes
from flockstep_platform.tables.limits import MAX_ITEM_BYTES, check_shape
from flockstep_platform.tables.wording import count, quote

_SEPARATORS = "\t;,|"  # on a tie the earlier wins: decimal commas split rows evenly too
_ONE_COLUMN = "\x1f"
_TOP_CHARACTERS = 1 << 20
_FENCE = re.compile(r"\A\s*```\w*\s*\n(.*)```\s*\Z", re.DOTALL)
_EXCEL_HINT = re.compile(r'"?sep=([\t;,|])"?[\r\n]')

csv.field_size_limit(MAX_ITEM_BYTES)


@dataclass(frozen=True)
class _Layout:
    separator: str
    header: list[str]
    above: list[list[str]]
    lines: int  # up to and including the header
    start: int  # the character at which the data starts
    fit: float  # the share of the first rows that are as wide as the header
    spaced: bool  # a space follows each separator
    quoted: bool = True


def read_delimited(text: str) -> Cells:
    if fenced := _FENCE.match(text):
        text = fenced[1]
    layout = _find_layout(text[:_TOP_CHARACTERS])
    if len(layout.header) > 1 and all(map(is_figure, filter(str.strip, layout.header))):
        raise InputError(
            f"The first row, {quote(layout.separator.join(layout.header))}, holds only numbers. "
            "Add a header row that names the columns."
        )
    body = text[layout.start :].encode()
    del text
    check_shape(0, len(layout.header))
    if b'"' not in body:
        check_shape(body.count(b"\n"), len(layout.header))
        layout = replace(layout, quoted=False)
    elif not layout.spaced and not _quotes_are_paired(body, layout.separator):
        if layout.separator not in ("\t", _ONE_COLUMN):
            return _read_by_line(body, layout)
        layout = replace(layout, quoted=False)  # here a quote is just a character
    try:
        return _read_by_line(body, layout) if layout.spaced else _read_at_once(body, layout)
    except pa.ArrowInvalid:
        return _read_by_line(body, layout)


def _find_layout(top: str) -> _Layout:
    """The separator that splits the first rows most evenly, or a single column if none does."""
    hint = _EXCEL_HINT.match(top)
    layouts = [_try(top, separator) for separator in (hint[1] if hint else _SEPARATORS)]
    tables = [layout for layout in layouts if _is_table(layout)]
    if not tables:
        return _try(top, _ONE_COLUMN)
    return max(tables, key=lambda layout: (round(layout.fit, 1), len(layout.header)))


def _try(top: str, separator: str) -> _Layout:
    source = io.StringIO(top, newline="")
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True)
    records = [(row, reader.line_num, source.tell()) for row in islice(reader, TOP_ROWS)]
    rows = [row for row, _, _ in records]
    if not any(cell.strip() for row in rows for cell in row) and separator != _ONE_COLUMN:
        raise InputError("The file is empty.")
    at = find_header(rows)
    header, lines, start = records[at]
    widths = Counter(len(row) for row in rows[at + 1 :] if any(map(str.strip, row)))
    line = top[records[at - 1][2] if at else 0 : start]
    return _Layout(
        separator=separator,
        header=header,
        above=rows[:at],
        lines=lines,
        start=start,
        fit=(widths[len(header)] + widths[len(header) + 1] / 2 + 1) / (widths.total() + 1),
        spaced=line.count(separator + " ") >= max(1, len(header) - 1),
    )


def _is_table(layout: _Layout) -> bool:
    """Tell a table below a title from one column of sentences or decimals below its name."""
    if len(layout.header) < 2:
        return False
    titles = [row for row in layout.above if any(row)]
    if not titles or len(titles[0]) > 1:
        return True
    set_apart = not any(layout.above[-1])
    is_data = all(map(is_figure, layout.header)) or (layout.spaced and not set_apart)
    return layout.fit >= (0.7 if set_apart else 0.9) and not is_data


def _quotes_are_paired(body: bytes, separator: str) -> bool:
    """Arrow lets a quote that is never closed swallow the rows after it, without a word."""
    ends = rf"{separator}\r\n"
    cell = rf'(?:"(?:[^"]|"")*" *|[^"{ends}][^{ends}]*|)'
    whole = pa.scalar(body, pa.large_binary())
    return bool(pc.match_substring_regex(whole, rf"\A(?:{cell}[{ends}])*{cell}\z").as_py())


def _read_at_once(body: bytes, layout: _Layout) -> Cells:
    ids = [str(i) for i in range(len(layout.header))]
    table = pyarrow.csv.read_csv(
        pa.BufferReader(body),
        pyarrow.csv.ReadOptions(column_names=ids, block_size=1 << 22),
        pyarrow.csv.ParseOptions(
            delimiter=layout.separator,
            quote_char='"' if layout.quoted else False,
            newlines_in_values=layout.quoted,
        ),
        pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(ids, pa.string()), check_utf8=False),
    )
    return Cells(table.rename_columns(layout.header), title_notes(layout.above), layout.separator)


def _read_by_line(body: bytes, layout: _Layout) -> Cells:
    """Slower than Arrow, but it forgives blank cells and footnotes, and can name a bad line."""
    width = len(layout.header)
    reader = csv.reader(
        io.StringIO(body.decode(), newline=""),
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
            if len(row) >= width and not "".join(row[width:]).strip():
                if footnotes and any(row):
                    raise _uneven(*footnotes[0], layout)
                rows.append(row[:width])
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
    return InputError(
        f"Line {line:,} has {count(len(row), 'cell')} but the header has {len(layout.header)}: "
        f"{quote(layout.separator.join(row))}. Give every row the same cells, and put text that "
        "holds a separator or a line break in double quotes."
    )

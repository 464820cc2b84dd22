"""CSV downloads that are streamed, and safe to open in a spreadsheet.

pyarrow's own writer would quote all text, and spell booleans and dates unlike pandas. So the lines
are built here, with pyarrow's string functions.
"""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import TYPE_CHECKING, Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
CELLS_TO_A_PIECE = 500_000


def csv_response(
    filename: str, table: "pd.DataFrame", more: "Iterable[pd.DataFrame]" = ()
) -> StreamingHttpResponse:
    """`more` gives further rows, for a table that is too large to load at once."""
    response = StreamingHttpResponse(_pieces(table, more), content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, filename) or ""
    return response


def as_text(cell: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def _pieces(table: "pd.DataFrame", more: "Iterable[pd.DataFrame]") -> Iterator[bytes]:
    import pandas as pd

    yield "\ufeff".encode()  # without this byte order mark, Excel misreads UTF-8
    yield _lines(pd.DataFrame([table.columns], dtype=object))
    step = 1 + CELLS_TO_A_PIECE // len(table.columns)
    for part in chain([table], more):
        for start in range(0, len(part), step):
            yield _lines(part.iloc[start : start + step])


def _lines(table: "pd.DataFrame") -> bytes:
    import pyarrow as pa
    import pyarrow.compute as pc

    cells = [_cells(column).fill_null("") for _, column in table.items()]
    lines = pc.binary_join_element_wise(*cells, _text(","))
    if len(cells) == 1:  # readers would skip an empty line
        lines = pc.if_else(pc.equal(lines, ""), _text('""'), lines)
    one_list = pa.LargeListArray.from_arrays(
        [0, len(lines)], pa.chunked_array(lines).combine_chunks()
    )
    return bytes(pc.binary_join(one_list, _text("\r\n"))[0].as_buffer()) + b"\r\n"


def _cells(column: "pd.Series[Any]") -> "pa.Array":
    """The column as CSV fields, with nulls for its missing values."""
    import pandas as pd
    import pyarrow as pa

    text = pa.large_string()
    if column.dtype.kind in "iuf":
        return pa.array(column, from_pandas=True).cast(text)
    if pd.api.types.is_datetime64_dtype(column):
        seconds = column.to_numpy().astype("datetime64[s]")
        if ((seconds == column.to_numpy()) | column.isna().to_numpy()).all():
            return pa.array(seconds).cast(text)
    if column.dtype == object:  # `factorize` would merge 1, 1.0 and True
        return _escaped(_written(column))
    # Booleans, categories and most text have few distinct values, so each is written once.
    codes, distinct = pd.factorize(column)
    return _escaped(_written(pd.Series(distinct))).take(pa.array(codes, mask=codes < 0))


def _written(column: "pd.Series[Any]") -> "pa.Array":
    import pandas as pd
    import pyarrow as pa

    if isinstance(column.dtype, pd.StringDtype):
        column = column.mask(column.str.startswith(FORMULA_STARTS, na=False), "'" + column)
        return pa.array(column, pa.large_string())
    written = [str(as_text(cell)) for cell in column.tolist()]
    return pa.array(written, pa.large_string(), mask=column.isna().to_numpy())


def _escaped(cells: "pa.Array") -> "pa.Array":
    """Quote the cells that contain a comma, a quote or a line break."""
    import pyarrow.compute as pc

    quoted = pc.replace_substring(cells, '"', '""')
    quoted = pc.binary_join_element_wise(_text('"'), quoted, _text('"'), _text(""))
    return pc.if_else(pc.match_substring_regex(cells, '[",\r\n]'), quoted, cells)


def _text(text: str) -> "pa.Scalar":
    import pyarrow as pa

    return pa.scalar(text, pa.large_string())

"""CSV that is safe to open in a spreadsheet, sent as it is written."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header

if TYPE_CHECKING:
    import pandas as pd
    import pyarrow as pa

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
CELLS_TO_A_PIECE = 500_000


def csv_response(filename: str, table: "pd.DataFrame") -> StreamingHttpResponse:
    response = StreamingHttpResponse(_pieces(table), content_type="text/csv; charset=utf-8")
    response["Content-Disposition"] = content_disposition_header(True, filename) or ""
    return response


def as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(FORMULA_STARTS) else cell


def _pieces(table: "pd.DataFrame") -> Iterator[bytes]:
    import pandas as pd

    yield "\ufeff".encode()  # without the mark, Excel misreads UTF-8
    yield _lines(pd.DataFrame([table.columns], dtype=object))
    step = 1 + CELLS_TO_A_PIECE // len(table.columns)
    for start in range(0, len(table), step):
        yield _lines(table.iloc[start : start + step])


def _lines(table: "pd.DataFrame") -> bytes:
    """pyarrow's own writer would put quotes around all text, whether it needs them or not."""
    import pyarrow as pa
    import pyarrow.compute as pc

    cells = [_cells(column).fill_null("") for _, column in table.items()]
    lines = pc.binary_join_element_wise(*cells, pa.scalar(",", pa.large_string())).to_pylist()
    return "".join([(line or '""') + "\r\n" for line in lines]).encode()


def _cells(column: "pd.Series[Any]") -> "pa.Array":
    import pandas as pd
    import pyarrow as pa
    import pyarrow.compute as pc

    text = pa.large_string()
    if column.dtype.kind in "iuf":
        return pa.array(column, from_pandas=True).cast(text)
    if isinstance(column.dtype, pd.StringDtype):
        column = column.mask(column.str.startswith(FORMULA_STARTS, na=False), "'" + column)
        cells = pa.array(column, text)
    else:
        written = [str(as_text(cell)) for cell in column.tolist()]
        cells = pa.array(written, text, mask=column.isna().to_numpy())
    quoted = pc.replace_substring(cells, '"', '""')
    quote, nothing = pa.scalar('"', text), pa.scalar("", text)
    quoted = pc.binary_join_element_wise(quote, quoted, quote, nothing)
    return pc.if_else(pc.match_substring_regex(cells, '[",\r\n]'), quoted, cells)

"""Send a DataFrame from a child as raw Arrow buffers of five simple types.

Arrow's IPC format would let a child send compressed or nested data that expands to any size, and
metadata that pandas acts on. Raw buffers take no more memory than the bytes that were sent.
"""

from typing import Any

import pandas as pd
import pyarrow as pa

TYPES = {
    "float": pa.float64(),
    "integer": pa.int64(),
    "boolean": pa.bool_(),
    "date": pa.timestamp("us"),
    "text": pa.large_string(),
}
KINDS = {"f": "float", "i": "integer", "b": "boolean", "M": "date", "O": "text"}
ALIGNMENT = 8


def pack_frame(frame: pd.DataFrame) -> tuple[list[dict[str, Any]], list[Any]]:
    """A description of each column, and the buffers in order."""
    layout, buffers = [], []
    for name, column in frame.items():
        kind = KINDS[column.dtype.kind]
        array = pa.array(column, TYPES[kind])
        chunks = array.chunks if isinstance(array, pa.ChunkedArray) else [array]
        parts = pa.concat_arrays(chunks).buffers()  # one chunk, from offset 0
        sizes = [0 if part is None else part.size for part in parts]
        layout.append({"name": name, "kind": kind, "sizes": sizes})
        for part, size in zip(parts, sizes, strict=True):
            buffers += [part or b"", bytes(-size % ALIGNMENT)]
    return layout, buffers


def unpack_frame(layout: Any, body: bytearray, rows: int) -> pd.DataFrame:
    """Rebuild a frame from untrusted data. A layout that doesn't match `body` raises an error."""
    whole, start, columns = pa.py_buffer(body), 0, {}
    for column in layout:
        parts = []
        for size in column["sizes"]:
            if not 0 <= size <= whole.size - start:
                raise ValueError("A buffer lies outside the reply")
            parts.append(whole.slice(start, size))
            start += size + -size % ALIGNMENT
        validity, *data = parts
        array = pa.Array.from_buffers(
            TYPES[column["kind"]], rows, [validity if validity.size else None, *data]
        )
        array.validate(full=True)
        columns[column["name"]] = _to_pandas(array, column["kind"])
    return pd.DataFrame(columns, index=pd.RangeIndex(rows))


def _to_pandas(array: Any, kind: str) -> Any:
    if kind == "text":
        return pd.array(array, dtype="str")
    if kind == "boolean" and array.null_count:
        return pd.BooleanDtype().__from_arrow__(array)  # type: ignore[attr-defined]
    return array.to_numpy(zero_copy_only=False)

"""Read Parquet. A repeated value is stored once, so the unpacked size is checked first."""

from collections.abc import Iterator

import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from flockstep.errors import InputError
from flockstep.tables.layout import Cells
from flockstep.tables.limits import CELL_BYTES, check_shape, check_unpacked


def read_parquet(data: bytes, limit: int) -> Cells:
    try:
        # In nanoseconds, a date such as 9999-12-31 would wrap round.
        file = pq.ParquetFile(pa.BufferReader(data), coerce_int96_timestamp_unit="us")
        check_shape(file.metadata.num_rows, file.metadata.num_columns)
        unpacked = 0
        for size in _sizes(data, file.metadata, limit):
            check_unpacked(unpacked := unpacked + size, limit)
        table = file.read()
        table.validate(full=True)
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"The Parquet file is damaged: {error}") from None
    row_numbers = [name for name in table.column_names if name.startswith("__index_level_")]
    return Cells(table.drop_columns(row_numbers))


def _sizes(data: bytes, metadata: pq.FileMetaData, limit: int) -> Iterator[int]:
    """The unpacked size, in parts: first the sizes in the metadata, then the length
    of the texts.
    """
    texts = []
    for group in range(metadata.num_row_groups):
        for i in range(metadata.num_columns):
            chunk, width = metadata.row_group(group).column(i), metadata.schema.column(i).length
            yield max(chunk.total_uncompressed_size, chunk.num_values * max(CELL_BYTES, width or 0))
            if chunk.physical_type == "BYTE_ARRAY":
                texts.append((group, chunk))
    # No text is longer than its chunk. For a small file, that upper bound is enough.
    if sum(2 * chunk.num_values * chunk.total_uncompressed_size for _, chunk in texts) < limit:
        return
    for group, chunk in texts:
        column = [chunk.path_in_schema]
        if "DELTA_BYTE_ARRAY" in chunk.encodings:  # each text may repeat the start of the last
            file = pq.ParquetFile(pa.BufferReader(data), metadata=metadata)
            rows = min(max(1, limit // chunk.total_uncompressed_size), chunk.num_values or 1)
            yield from (batch.nbytes for batch in file.iter_batches(rows, [group], column))
        elif chunk.has_dictionary_page:
            file = pq.ParquetFile(pa.BufferReader(data), metadata=metadata, read_dictionary=column)
            for values in file.read_row_group(group, column).columns:
                yield from map(_spelled_out, values.chunks)


def _spelled_out(values: pa.Array) -> int:
    """The total length of the texts, computed from the dictionary without expanding it."""
    if pa.types.is_dictionary(values.type):
        return int(pc.sum(pc.binary_length(values.dictionary).take(values.indices)).as_py() or 0)
    if pa.types.is_struct(values.type):
        return sum(map(_spelled_out, values.flatten()))
    return _spelled_out(values.values) if pa.types.is_nested(values.type) else int(values.nbytes)

"""Read many rows of a query as a DataFrame, without making a Python object of each value.

The database joins each column's values into one string, and pyarrow splits it again.
"""

from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from django.db.models import Aggregate, QuerySet, TextField

SEPARATOR = "\x1f"
TYPES = {int: pa.int64(), float: pa.float64(), str: pa.large_string()}


class _Joined(Aggregate):
    function = "STRING_AGG"
    template = f"%(function)s(COALESCE(CAST(%(expressions)s AS text), 'nan'), '{SEPARATOR}')"
    output_field = TextField()

    def as_sqlite(self, compiler: Any, connection: Any, **context: Any) -> Any:
        return self.as_sql(compiler, connection, function="GROUP_CONCAT", **context)


def read_frame(records: QuerySet[Any], **types: type) -> pd.DataFrame:
    """A column for each named field or annotation, with the rows in no particular order.

    A type is int, float or str. Only floats may be NULL, and SQLite gives them to 15 digits.
    Text must not be free text, which could contain the separator.
    """
    joined = records.aggregate(**{f"all_{name}": _Joined(name) for name in types})
    columns = {}
    for name, kind in types.items():
        text = pa.array([joined[f"all_{name}"]], pa.large_string())
        columns[name] = pc.split_pattern(text, SEPARATOR).flatten().cast(TYPES[kind])
    frame: pd.DataFrame = pa.table(columns).to_pandas(use_threads=False)
    return frame

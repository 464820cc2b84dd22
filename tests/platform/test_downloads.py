"""A downloaded CSV holds the table, and no text in it runs as a formula."""

import csv
import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flockstep_platform.storage import files
from flockstep_platform.web import downloads

TEXT = st.text(",\"=+-@\t\r\n aé'", max_size=4)


def downloaded(table):
    return downloads.csv_response("table.csv", table).getvalue().decode("utf-8-sig")


@pytest.mark.parametrize("dtype", ["str", object, "category"])
@settings(max_examples=30)
@given(name=TEXT, texts=st.lists(TEXT | st.none(), max_size=4))
def test_text_is_written_as_the_csv_module_would_and_stays_text(dtype, name, texts):
    expected = io.StringIO()
    csv.writer(expected).writerows([downloads.as_text(cell)] for cell in [name, *texts])
    assert downloaded(pd.DataFrame({name: pd.Series(texts, dtype=dtype)})) == expected.getvalue()


def test_other_values_keep_their_meaning():
    table = pd.DataFrame(
        {
            "number": [-1.5, np.nan],
            "whole": pd.array([-(2**60) - 1, None]),
            "flag": pd.array([True, None]),
            "day": pd.to_datetime(["2020-01-02", None]),
            "mixed": [-2, "-2+A1"],
        }
    )
    assert downloaded(table).splitlines()[1:] == [
        f"-1.5,{-(2**60) - 1},True,2020-01-02 00:00:00,-2",
        ",,,,'-2+A1",
    ]


@pytest.mark.parametrize("n_rows", [0, 3, 7])
def test_a_stored_table_is_read_in_parts_and_sent_whole(n_rows, monkeypatch):
    monkeypatch.setattr(files, "ROWS_TO_A_PART", 3)
    table = pd.DataFrame({"n": range(n_rows), "text": pd.array(["=a"] * n_rows, "str")})
    name = files.save_frame("uploads", table)
    parts = files.load_in_parts(name)
    first = next(parts)
    sent = downloads.csv_response("table.csv", first, parts).getvalue().decode("utf-8-sig")
    head, total = files.load_head(name, 2)
    files.default_storage.delete(name)
    assert (len(first), total) == (min(n_rows, 3), n_rows)
    assert sent == downloaded(table)
    pd.testing.assert_frame_equal(head, table.head(2))


def test_a_long_table_is_sent_in_pieces_and_loses_no_digit(monkeypatch):
    monkeypatch.setattr(downloads, "CELLS_TO_A_PIECE", 20)
    table = pd.DataFrame(np.random.default_rng(0).lognormal(0, 30, (50, 2)), columns=["a", "b"])
    pieces = list(downloads.csv_response("table.csv", table))
    assert len(pieces) > 5
    _, *lines = b"".join(pieces).splitlines()
    assert [list(map(float, line.split(b","))) for line in lines] == table.to_numpy().tolist()


@pytest.mark.parametrize(
    "column",
    [
        pd.to_datetime(["1969-12-31 23:59:59", None, "2020-01-02 00:00:00"]),
        pd.to_datetime(["1969-12-31 23:59:59.5", None, "2020-01-02 00:00:00.0"]),
        pd.to_datetime(["2020-01-02", None], utc=True),
        pd.array([True, None, False, True]),
        pd.Categorical([-2, None, 7, -2]),
        pd.Categorical([None, None]),
        pd.array([None, None], "str"),
        pd.array([1, True, 1.0, None], object),
        pd.concat([pd.Series(["a,b"]), pd.Series(["=c", "a,b"])]).array,
    ],
    ids=lambda column: str(column.dtype),
)
def test_each_type_is_written_as_python_prints_it(column):
    table = pd.DataFrame({"a": pd.Series(column, dtype=column.dtype), "b": 1})
    cells = ["" if pd.isna(cell) else str(downloads.as_text(cell)) for cell in table["a"].tolist()]
    assert [row[0] for row in csv.reader(io.StringIO(downloaded(table)))][1:] == cells

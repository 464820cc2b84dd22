"""A file as people save it gives the same table as a clean one, or an error with the cause."""

import csv
import gzip
import io
import os
import unicodedata
from contextlib import suppress
from datetime import datetime
from threading import Thread

import numpy as np
import openpyxl
import pandas as pd
import pytest
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st

from flockstep.errors import InputError
from flockstep.tables import limits
from flockstep.tables.reading import find_column, read_table
from flockstep.tables.schema import AmbiguityError, Kind, ReadOptions

CLEAN = """id,name,day,amount,count,paid
001,José,2024-01-02,1234.5,1200,true
002,"Ng, Al",2024-03-15,,3,false
003,None,2024-12-01,-0.75,45000,true
"""
EXPECTED = pd.DataFrame(
    {
        "id": ["001", "002", "003"],
        "name": ["José", "Ng, Al", "None"],
        "day": pd.to_datetime(["2024-01-02", "2024-03-15", "2024-12-01"]).as_unit("us"),
        "amount": [1234.5, np.nan, -0.75],
        "count": [1200, 3, 45000],
        "paid": [True, False, True],
    }
)
HEADER, *ROWS = CLEAN.splitlines(keepends=True)
BODY = "".join(ROWS)
reusing_one_file = settings(suppress_health_check=list(HealthCheck), max_examples=75)


def written(rows, **dialect):
    csv.writer(text := io.StringIO(), **dialect).writerows(rows)
    return text.getvalue()


def rewritten(**dialect):
    return written(csv.reader(io.StringIO(CLEAN)), **dialect)


def workbook(**sheets):
    book = openpyxl.Workbook()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


SHEET = [list(EXPECTED), *EXPECTED.astype(object).replace({np.nan: None}).to_numpy().tolist()]
RECORDS = EXPECTED.astype({"day": str})
SAME = {
    "clean": CLEAN,
    "tabs": rewritten(delimiter="\t"),
    "bars": rewritten(delimiter="|"),
    "all quoted": rewritten(quoting=csv.QUOTE_ALL),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": rewritten(delimiter="\t").encode("utf-16"),
    "separate accents": unicodedata.normalize("NFD", CLEAN),
    "spaces after commas": CLEAN.replace(",", ", ").replace(",  ", ", "),
    "separator hint": "sep=;\n" + rewritten(delimiter=";"),
    "title": "Sales, by day\n\n" + CLEAN,
    "padded title": "Sales,,,,,\n,,,,,\n" + CLEAN,
    "export details": "# Source: till\nExported:,2024-12-02\n" + CLEAN,
    "group names": "Who,,When,How much,,Status\n" + CLEAN,
    "repeated group names": "Who,Who,When,How much,How much,Status\n" + CLEAN,
    "units": HEADER + ",,,EUR,pieces,\n" + BODY,
    "no units": HEADER + ",,,-,-,\n" + BODY,
    "empty rows": HEADER + "\n   \n,,,,,\n" + BODY + ",,,,,\n",
    "totals": CLEAN + "Total,,,1233.75,46203,\n",
    "footnote": CLEAN + "\nSource: the till\n",
    "trailing commas": CLEAN.replace("\n", ",\n"),
    "trailing comma in the header": HEADER.replace("\n", ",\n") + BODY,
    "code fence": f"```csv\n{CLEAN}```\n",
    "European": "id;name;day;amount;count;paid\n001;José;02.01.2024;1.234,5;1.200;TRUE\n"
    "002;Ng, Al;15.03.2024;#N/A;3;FALSE\n003;None;01.12.2024;-0,75;45.000;TRUE\n",
    "American": HEADER + '001,José,1/2/24,"$1,234.50","1,200",True\n'
    '002,"Ng, Al",3/15/24,-,3,False\n003,None,12/1/24,($0.75),"45,000",True\n',
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": {"out/sales.csv": CLEAN, "__MACOSX/out/._sales.csv": "x", "README.txt": "Hello"},
    "Excel": workbook(Sales=[["Sales"], [], *SHEET], Notes=[["Checked"]]),
    "zipped Excel": {"sales.xlsx": workbook(Sales=SHEET)},
    "Parquet": EXPECTED.astype({"name": "category", "count": "uint32"})
    .set_axis([7, 1, 3])
    .to_parquet(),
    "JSON Lines": "// exported\n" + RECORDS.to_json(orient="records", lines=True),
    "JSON array": RECORDS.to_json(orient="records", indent=2),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_table(saved, form):
    pd.testing.assert_frame_equal(read_table(saved(SAME[form])), EXPECTED)


def column(saved, cells, *, separator=",", **options):
    rows = [["x", "other"], *([cell, "a"] for cell in cells)]
    return read_table(saved(written(rows, delimiter=separator)), ReadOptions(**options))["x"]


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1 234,5", "−2,25"], [1234.5, -2.25]),
        (["1'234.5", "7-"], [1234.5, -7.0]),
        (["12,34,567", "+8"], [1234567, 8]),
        (["950", "12,500"], [950, 12500]),
        (["1.234", "2.500", "7"], [1.234, 2.5, 7.0]),
        (["12 kg", "7.5 kg"], [12.0, 7.5]),
        (["１２", "1e3"], [12.0, 1000.0]),
        (["07", "12"], [7, 12]),
        (["True", "", "false"], pd.array([True, None, False], "boolean")),
        (["1", "NA", "?", "#DIV/0!", "None"], [1.0, *[np.nan] * 4]),
        (["1"] * 2000 + ["2.5"], [1.0] * 2000 + [2.5]),
        (["9007199254740993", "1"], [9007199254740993, 1]),
        (["None", "NA", "na", " Gd "], ["None", np.nan, "na", "Gd"]),
        (["9007199254740993", ""], ["9007199254740993", np.nan]),
        (["123"] * 2000 + ["00123"], ["123"] * 2000 + ["00123"]),
        (["12 kg", "7 lb"], ["12 kg", "7 lb"]),
        (["1", "2", "3+"], ["1", "2", "3+"]),
        (["13/01/2024", "01/13/2024"], ["13/01/2024", "01/13/2024"]),
        (["2024-02-30", "2024-02-01"], ["2024-02-30", "2024-02-01"]),
    ],
)
def test_cells_get_their_right_values_and_type(saved, cells, expected):
    pd.testing.assert_series_equal(column(saved, cells), pd.Series(expected, name="x"))


@pytest.mark.parametrize(
    "cell",
    [
        "2024-01-31T14:05:00",
        "2024-01-31T13:05:00-01:00",
        "2024-01-31 19:35 +0530",
        "2024/1/31 14:05",
        "31.01.2024 14:05",
        "1/31/24 2:05 PM",
        "31-Jan-24 14:05:00",
        "January 31st, 2024 at 2:05pm",
        "Wed, 31 Jan 2024 14:05:00 GMT",
    ],
)
def test_dates_are_read_in_many_spellings(saved, cell):
    assert column(saved, [cell]).tolist() == [pd.Timestamp("2024-01-31 14:05")]


@pytest.mark.parametrize(
    ("cell", "option", "answers"),
    [
        ("1,234", "decimal", {".": 1234, ",": 1.234}),
        ("1.234", "decimal", {".": 1.234, ",": 1234}),
        (
            "01/02/2024",
            "date_order",
            {"day-first": pd.Timestamp("2024-02-01"), "month-first": pd.Timestamp("2024-01-02")},
        ),
    ],
)
def test_an_ambiguous_cell_is_asked_about(saved, cell, option, answers):
    with pytest.raises(AmbiguityError, match=f"“x”, “{cell}”.*--{option[:4]}") as error:
        column(saved, [cell], separator=";")
    assert error.value.option == option
    for answer, value in answers.items():
        assert column(saved, [cell], separator=";", **{option: answer}).tolist() == [value]
    with pytest.raises(AmbiguityError, match="not “other”"):
        column(saved, [cell], **{option: "other"})


def test_one_column_settles_the_order_of_another(saved):
    frame = read_table(saved("start,end\n01/02/2024,25/02/2024\n"))
    assert frame["start"][0] == pd.Timestamp("2024-02-01")


def test_a_list_beside_decimal_points_is_not_taken_for_a_number(saved):
    path = saved('picks,score\n"1,2",0.5\n3,0.25\n')
    with pytest.raises(AmbiguityError, match=r"“1,2” could be text or 1\.2"):
        read_table(path)
    assert read_table(path, ReadOptions(decimal="."))["picks"].tolist() == ["1,2", "3"]


@pytest.mark.parametrize(
    ("word", "encoding"), [("Zoë", "windows-1252"), ("Zoë", "latin-1"), ("Москва", "cp1251")]
)
def test_an_encoding_is_asked_for_and_never_guessed(saved, word, encoding):
    path = saved(f"name,n\nAl,1\n{word},2\n".encode(encoding))
    with pytest.raises(AmbiguityError, match=r"Line 3 is not UTF-8.*--encoding"):
        read_table(path)
    assert read_table(path, ReadOptions(encoding=encoding))["name"][1] == word
    with pytest.raises(AmbiguityError, match="no encoding “runic”"):
        read_table(path, ReadOptions(encoding="runic"))


def test_a_sheet_is_asked_for(saved):
    path = saved(workbook(Old=[["a", "b"], [1, 2]], New=SHEET))
    with pytest.raises(AmbiguityError, match=r"“Old”, “New”.*--sheet"):
        read_table(path)
    pd.testing.assert_frame_equal(read_table(path, ReadOptions(sheet="New")), EXPECTED)


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ('"distance, km",[a].[b],1st floor,a b,a_b\n1,2,3,4,5\n', None),
        ("distance, km;x\n1,5;2,5\n", ["distance, km", "x"]),
        (",a,b\n0,1,2\n", ["Unnamed: 0", "a", "b"]),
        ("a,,c\nx,1,y\nx,2,z\n", ["a", "Unnamed: 1", "c"]),
        ("tags,y\na;b;c,1\nd;e;f,0\na;b;f,0\nd;b;c,1\n", None),
        ("#,Name:\n1,a\n", None),
        ("country,2023,2024\nPeru,1,2\n", None),
        ("0,1\n0.5,0.25\n", None),
    ],
)
def test_columns_keep_their_names(saved, text, names):
    assert list(read_table(saved(text))) == (names or next(csv.reader(io.StringIO(text))))


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "is empty"),
        (" \n,,\n", "is empty"),
        ("a,b\n", "header but no rows"),
        ("a,b,a \n1,2,3\n", "More than one column is named “a”"),
        ("1.5,2,3\n4,5,6\n", "Add a header"),
        ("a,b,c\n1,2,3\n4,5\n6,7,8\n", "Line 3 has 2 cells but the header has 3"),
        ("a,b\n1,x\n2,y, z\n3,x\n", "Line 3 has 3 cells"),
        ("a,b\n1,broken\nin two\n3,x\n", "Line 3 has 1 cell"),
        ('a,b\n1,x\n2,"never closed\n3,y\n', "Line 3 has a quotation mark"),
        ('{"a": 1}\n{"a": \n', "not valid JSON"),
        ("a,b\n1,2\n".encode("utf-16-le"), "--encoding"),
        (b"%PDF-1.7", "not a CSV"),
        (b"PAR1 and no more", "Parquet file is damaged"),
        (workbook(Sales=SHEET)[:-100], "cut short"),
        (gzip.compress(CLEAN.encode())[:-20], "cut short"),
        ({"a.csv": CLEAN, "b.csv": CLEAN}, "several tables, “a.csv”, “b.csv”"),
        ({"notes.pdf": "x"}, "no CSV"),
    ],
    ids=lambda value: value if isinstance(value, str) else "file",
)
def test_a_bad_file_gets_a_message_that_names_the_cause(saved, content, message):
    with pytest.raises(InputError, match=message):
        read_table(saved(content))


@pytest.mark.parametrize(
    "form", ["tabs", "all quoted", "Excel", "Parquet", "JSON Lines", "gzip", "zip"]
)
@pytest.mark.parametrize("limit", ["MAX_ROWS", "MAX_COLUMNS", "MAX_CELLS", "MAX_TABLE_BYTES"])
def test_each_limit_holds_for_each_format(saved, monkeypatch, limit, form):
    monkeypatch.setattr(limits, limit, 2)
    with pytest.raises(InputError, match="limit"):
        read_table(saved(SAME[form]))


@pytest.mark.parametrize(
    "lines",
    [
        ["thick, rough strokes", "NA", " 007", "water; boats, and sky"],
        ["red, round", "blue, square", "big, bold", "soft, pale", "wet, cold"],
        ['"loud" colours', 'a 12" frame', "total"],
        ["1,5", "2,5", "3,5", "4,5"],
    ],
)
def test_one_column_of_text_is_kept_as_written(saved, lines):
    frame = read_table(saved("\n".join(["text", *lines])), as_text=True)
    assert frame.to_dict("list") == {"text": lines}


def test_a_stray_quote_in_a_tab_separated_file_swallows_no_rows(saved):
    frame = read_table(saved('n\ttext\n1\t"Good\n2\tbad\n'))
    assert frame["text"].tolist() == ['"Good', "bad"]


def test_a_frame_can_be_written_to(saved):
    frame = read_table(saved(CLEAN))
    frame.loc[0, "count"] = 5
    assert frame["count"].tolist() == [5, 3, 45000]


def test_a_column_is_found_whatever_its_case_or_else_the_nearest_is_named():
    assert find_column(" sale_price", ["Id", "SalePrice"]) == "SalePrice"
    with pytest.raises(InputError, match="Did you mean “SalePrice”"):
        find_column("sale_prise", ["Id", "SalePrice"])


@reusing_one_file
@given(
    rows=st.lists(
        st.lists(st.text('ab1é ,;\t|"\n', max_size=8).map("x".__add__), min_size=3, max_size=3),
        min_size=1,
        max_size=6,
    ),
    separator=st.sampled_from(",;\t|"),
)
def test_whatever_a_csv_writer_writes_comes_back(saved, rows, separator):
    # With tabs, such a cell can't be told from rows between two stray quotes.
    assume(separator != "\t" or not any({*"\t\n"} <= {*cell} for row in rows for cell in row))
    text = written([["a", "b", "c"], *rows], delimiter=separator)
    assert read_table(saved(text), as_text=True).to_numpy().tolist() == rows


@reusing_one_file
@given(st.lists(st.floats(allow_nan=False), min_size=1, max_size=5))
def test_floats_come_back_exactly(saved, numbers):
    assert column(saved, map(repr, numbers)).tolist() == numbers


@reusing_one_file
@given(form=st.sampled_from(sorted(set(SAME) - {"zip", "zipped Excel"})), data=st.data())
def test_a_damaged_file_is_read_or_refused_and_never_crashes(saved, form, data):
    content = bytearray(saved(SAME[form]).read_bytes())
    for _ in range(3):
        at = data.draw(st.integers(0, len(content) - 1))
        content[at : at + 1] = data.draw(st.sampled_from([b"", b'"', b",", b"\n", b"9", b"\0"]))
    with suppress(InputError):
        frame = read_table(saved(bytes(content)))
        assert len(frame) and frame.columns.is_unique


@reusing_one_file
@given(
    # Two-digit years on both sides of '69 would be read as running across it.
    moments=st.lists(st.datetimes(datetime(1985, 1, 1), datetime(2045, 1, 1)), min_size=1),
    spelling=st.sampled_from(
        ["%d/%m/%Y %H:%M:%S.%f", "%d.%m.%y %I:%M:%S.%f %p", "%b %d %y %H:%M:%S.%f", "%d %B %y"]
    ),
)
def test_dates_come_back_exactly(saved, moments, spelling):
    cells = [moment.strftime(spelling) for moment in moments]
    expected = [datetime.strptime(cell, spelling) for cell in cells]
    assert column(saved, cells, date_order="day-first").tolist() == expected


@pytest.mark.parametrize(
    ("late", "value"),
    [("2,5", 2.5), ("1.234", 1234), ("1.234,5", 1234.5), (" 7 ", 7), ("-", np.nan)],
)
@pytest.mark.parametrize("usual", ["3", "0,25"])
def test_an_unusual_cell_far_down_is_read_as_it_would_be_at_the_top(saved, usual, late, value):
    values = column(saved, [usual] * 30_000 + [late], separator=";", decimal=",")
    np.testing.assert_equal(values.to_numpy()[[0, -1]], [float(usual.replace(",", ".")), value])


def test_a_line_break_in_a_cell_far_down_is_kept(saved):
    cells = ["a, b"] * 500 + ["two\nlines", "c"]
    assert column(saved, cells).tolist() == cells


def test_a_pipe_is_read_whole(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    Thread(target=pipe.write_bytes, args=[CLEAN.encode()], daemon=True).start()
    pd.testing.assert_frame_equal(read_table(pipe), EXPECTED)


def test_a_spreadsheets_day_numbers_are_dates_when_dates_are_asked_for(tmp_path):
    (path := tmp_path / "t.csv").write_text("day,n\n45322,1\n45322.75,2\n,3\n")
    days = read_table(path, types={"day": Kind.DATE})["day"]
    assert days.tolist() == [pd.Timestamp("2024-01-31"), pd.Timestamp("2024-01-31 18:00"), pd.NaT]

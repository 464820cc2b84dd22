"""What survey tools, spreadsheets, databases and cameras write keeps its values."""

import io
from datetime import datetime
from decimal import Decimal

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from flockstep.errors import InputError
from flockstep.tables import images
from flockstep.tables.kinds import is_id
from flockstep.tables.prepare import prepare
from flockstep.tables.reading import find_column, read_table
from flockstep.tables.schema import Format, Kind, ReadOptions, Setup
from flockstep.tables.uploads import read_upload
from flockstep_crowd.methods.votes.vote_table import read_votes


def formatted(values, code="General", change=lambda sheet: None):
    book = openpyxl.Workbook()
    book.active.append(["x", "other"])
    for row, value in enumerate(values, 2):
        book.active.append([value, "a"])
        book.active.cell(row, 1).number_format = code
    change(book.active)
    book.save(data := io.BytesIO())
    return data.getvalue()


def picture(image, format):
    image.save(data := io.BytesIO(), format)
    return data.getvalue()


def uploaded(path, **more):
    return read_upload(path, ReadOptions(), target="label", convert=True, **more)


@pytest.mark.parametrize(
    ("values", "code", "expected", "unit"),
    [
        ([0.07, 0.01234, 1], "0.0%", [7, 1.234, 100], "%"),
        ([123, 45678], "00000", ["00123", "45678"], ""),
        ([1.125, -2], "[$€-407]#,##0.00;[Red]-#,##0.00", [1.125, -2], "€"),
        ([7, 8], '0.0" kg"', [7, 8], "kg"),
        ([1500, 2], "0.00E+00", [1500, 2], ""),
    ],
)
def test_a_workbooks_cells_mean_what_it_shows(saved, values, code, expected, unit):
    table = uploaded(saved(formatted(values, code)), limit=10**6).table
    assert (table.frame["x"].tolist(), table.formats["x"].unit) == (expected, unit)


def test_a_merged_cell_is_the_value_of_each_of_its_rows(saved):
    path = saved(formatted([1, None, 2], change=lambda sheet: sheet.merge_cells("A2:A3")))
    assert read_table(path)["x"].tolist() == [1, 1, 2]


@pytest.mark.parametrize("place", ["A900", "ZZ2"])
def test_a_stray_cell_is_named(saved, place):
    with pytest.raises(InputError, match=f"stray cell.*{place} holds “oops”"):
        read_table(saved(formatted([1, 2], change=lambda sheet: sheet.__setitem__(place, "oops"))))


def test_parquet_keeps_long_ids_late_dates_and_durations(saved):
    ids = [10**17 + 1, 10**17 + 2]
    columns = {
        "id": pa.array(map(Decimal, ids), pa.decimal128(20, 2)),
        "until": [datetime(9999, 12, 31)] * 2,
        "wait": pd.to_timedelta(["1 min", "2 days"]),
    }
    pq.write_table(pa.table(columns), data := io.BytesIO(), use_deprecated_int96_timestamps=True)
    frame = read_table(saved(data.getvalue()))
    assert frame["id"].tolist() == ids
    assert frame["until"][0] == datetime(9999, 12, 31)
    assert frame["wait"].tolist() == [60, 172_800]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ('n\ttext\n1\t"so\n2\tbad\n3\t27"\n', {"n": [1, 2, 3], "text": ['"so', "bad", '27"']}),
        ('n\ttext\n1\t"two\nlines"\n', {"n": [1], "text": ["two\nlines"]}),
        ("code,n\n38.1,1\n038.1,2\n", {"code": ["38.1", "038.1"], "n": [1, 2]}),
        (
            'Q1,Q2\nAge?,Why?\n"{""ImportId"":""1""}","{""ImportId"":""2""}"\n30,far\n',
            {"Q1": [30], "Q2": ["far"]},
        ),
        (
            "Respondent ID,Cycle?,Rank,\n,Response,Bell,Lamp\n7,Yes,1,2\n",
            {"Respondent ID": [7], "Cycle?": ["Yes"], "Rank: Bell": [1], "Rank: Lamp": [2]},
        ),
        (
            '"HITId","Note","Answer.a","Approve","Reject"\n"H","a;b;","x"\n',
            {"HITId": ["H"], "Note": ["a;b;"], "Answer.a": ["x"]},
        ),
    ],
)
def test_rows_and_values_are_kept(saved, text, expected):
    assert read_table(saved(text)).dropna(axis=1).to_dict("list") == expected


def test_codes_that_may_have_merged_are_noted(saved):
    (note,) = uploaded(saved("code,n\n345.1,1\n345.10,2\n")).table.notes
    assert "“345.1” and “345.10” are one number" in note


@pytest.mark.parametrize(
    "cell",
    [
        "2024/03/01 6:00:00 PM GMT+1",
        "2024/03/01 10:30:00 PM GMT+5:30",
        "2024/03/01 12:00:00 PM EST",
        "Fri Mar 01 09:00:00 PST 2024",
        "01MAR2024:17:00:00",
    ],
)
def test_exports_timestamps(saved, cell):
    assert read_table(saved(f"at,n\n{cell},1\n"))["at"][0] == pd.Timestamp("2024-03-01 17:00")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("61,Private,Yes\n31,State,No\n", "no header row"),
        ('"a"\t"y"\n"1"\t5\t"Yes"\n"2"\t6\t"No"\n', "row names"),
        ('n,y\n1,"say \\"hi\\""\n', "Line 2 .* backslash"),
        (b"<stata_dta><header>\xff", "Stata"),
        (b"$FL2@(#) SPSS\xff", "SPSS"),
    ],
)
def test_the_message_names_the_cause(saved, content, cause):
    with pytest.raises(InputError, match=cause):
        find_column("income", read_table(saved(content)).columns)


def test_the_header_row_can_be_named(saved):
    third = ReadOptions(header_row="3")
    assert read_table(saved("a,b\n\n2023,2024\n1,2\n"), third).to_dict("list") == {
        "2023": [1],
        "2024": [2],
    }
    assert list(read_table(saved(formatted(["b", "c", "d"])), third)) == ["c", "a"]
    with pytest.raises(InputError, match="from 1 to 2"):
        read_table(saved("a,b\n1,2\n"), third)


def test_the_limit_on_classes_and_missing_groups_are_stated(saved):
    frame = pd.DataFrame({"many": [f"c{i // 3}" for i in range(303)], "y": [0, 1, 1] * 101})
    with pytest.raises(InputError, match="101 classes, and the limit is 100"):
        prepare(saved(frame), Setup("many"))
    frame.loc[:4, "many"] = None
    assert "No “many” in 5 rows" in prepare(saved(frame), Setup("y", group="many")).notes[0]


def test_an_id_with_a_gap_is_an_id():
    assert is_id("RespondentID", pd.Series([7, 19, None, 32, 48]), Kind.NUMBER)


def greys(upload):
    return sorted(Image.open(io.BytesIO(data)).getpixel((4, 4))[0] for _, data in upload.images)


def test_deep_pictures_share_one_white_with_later_ones(saved):
    dark, light = (
        picture(Image.fromarray(np.full((8, 8), level, np.uint16)), "PNG") for level in (240, 4000)
    )
    first = uploaded(saved({"a/1.png": dark, "b/1.png": light}))
    assert greys(first) == pytest.approx([15, 249], abs=1)
    assert first.table.formats["image"] == Format(unit="", white=4095)
    assert (
        greys(uploaded(saved({"a/1.png": dark}), formats=first.table.formats)) == greys(first)[:1]
    )


def test_heic_is_read():
    jpeg = images.to_jpeg(picture(Image.new("RGB", (64, 32), (200, 30, 30)), "HEIF"))
    read = Image.open(io.BytesIO(jpeg))
    assert read.size == (64, 32)
    assert read.getpixel((9, 9)) == pytest.approx((200, 30, 30), abs=6)


def test_label_studios_names_find_their_pictures(saved):
    table = "image,label\n/data/upload/3/0a1b2c3d-p.png,a\n/data/local-files/?d=q%201.png,b\n"
    files = {
        f"{n}.png": picture(Image.new("L", (8, 8), g), "PNG") for n, g in (("p", 0), ("q 1", 99))
    }
    assert uploaded(saved({"list.csv": table, **files})).table.frame["image"].count() == 2


def test_the_last_of_a_workers_votes_counts():
    table = pd.DataFrame({"id": "1", "annotator": "a", "pet": ["cat", "dog", "cat"]})
    assert read_votes(table, item="id", vote="pet").answers.tolist() == ["cat"]
    assert read_votes(table[:2], item="id", vote="pet").answers.tolist() == ["dog"]

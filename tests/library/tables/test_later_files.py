"""A later file is read as the first was, by new rows, commands' predictions and `load_release`."""

import json
from dataclasses import asdict, replace

import pandas as pd
import pytest

from flockstep.errors import FlockstepError
from flockstep.predicting.reading import read_rows
from flockstep.release.inputs import conform, read_frame
from flockstep.release.manifest import Manifest
from flockstep.releasing.describing import describe_input
from flockstep.tables.growth import read_new_rows, typed_like, unseen_rows
from flockstep.tables.schema import Format, Kind, ReadOptions
from flockstep.tables.uploads import read_upload
from tests.library.tables.test_exports import formatted

OPTIONS = ReadOptions()


def tabbed(cells):
    return "x\tother\n" + "".join(f"{cell}\ta\n" for cell in cells)


@pytest.fixture(params=["append", "predict", "records", "frame"])
def later(request, saved):
    def read(first, cells, types=None):
        content = first if isinstance(first, bytes) else tabbed(first)
        upload = read_upload(saved(content), OPTIONS, target="", convert=False, types=types or {})
        old, formats = upload.table.frame["x"], upload.table.formats
        if request.param == "append":
            kinds = {"x": upload.kinds["x"]}
            path = saved(tabbed(cells))
            new = read_new_rows(
                path, OPTIONS, types=kinds, formats=formats, target="", convert=False
            )
            return typed_like(old, new.frame["x"])
        inputs = [replace(describe_input(old), format=formats["x"])]
        made = Manifest("p", 1, "y", [], [], [], inputs, [], [], [], "", "", [], {}, "", {})
        manifest = Manifest.from_json(json.loads(json.dumps(asdict(made))))
        if request.param == "frame":
            rows = read_frame(pd.DataFrame({"x": cells}), manifest.inputs, manifest).frame
        else:
            source = (
                saved(tabbed(cells)) if request.param == "predict" else [{"x": c} for c in cells]
            )
            rows = read_rows(source, {}, manifest, OPTIONS).table
        return conform(rows, manifest.inputs, manifest)["x"]

    return read


@pytest.mark.parametrize(
    ("first", "cells", "expected"),
    [
        (["5.500,50", "700,25"], ["5.500", "1.200"], [5500, 1200]),
        (["5.500,50", "700,25"], ["5500.5"], [5500.5]),
        (["5.500,50", "700,25"], [5.125, "2.5"], [5.125, 2.5]),
        (["5,500.50", "700.25"], ["5,500"], [5500]),
        (["25/02/2024"], ["01/02/2024"], [pd.Timestamp("2024-02-01")]),
        (["02/25/2024"], ["01/02/2024"], [pd.Timestamp("2024-01-02")]),
        (["02/25/2024"], ["2024-02-01"], [pd.Timestamp("2024-02-01")]),
        (["7 kg", "8.5 kg"], ["9kg", "3", "4 KG"], [9, 3, 4]),
        (["$7", "$8.50"], ["9 USD"], [9]),
        (["5%", "40%"], ["0.5%", "7"], [0.5, 7]),
        (formatted([0.07, 0.4], "0%"), ["7%", "50%"], [7, 50]),
        (["true", "false"], ["Y", "no"], [True, False]),
    ],
    ids=lambda value: "workbook" if isinstance(value, bytes) else str(value),
)
def test_a_value_in_another_spelling_is_the_same_value(later, first, cells, expected):
    assert later(first, cells).tolist() == expected


@pytest.mark.parametrize(
    ("first", "cells", "cause"),
    [
        (["7 kg"], ["15 lb"], "in lb, but the project has it in kg"),
        (["7 kg"], [f"{i} kg" for i in range(40)] + ["15 lb"], "in lb"),
        (["$7"], ["¥900"], r"in ¥, but the project has it in \$"),
        (["0.05"], ["5%"], "could be 5 or 0.05"),
        (["5%", "40%"], [0.05, 0.4], "look like fractions"),
    ],
)
def test_another_unit_is_refused(later, first, cells, cause):
    with pytest.raises(FlockstepError, match=cause):
        later(first, cells)


def test_whole_numbers_stay_whole(later):
    assert later(["12", "13"], ["14.0"]).dtype == "int64"


def test_na_is_a_value_only_where_it_was_one(later):
    assert later(["NA", "EU"], ["NA", "EU"], {"x": Kind.CATEGORY}).tolist() == ["NA", "EU"]
    assert later(["NA", "EU"], ["NA", "EU"]).isna().tolist() == [True, False]


def test_without_a_format_a_workbooks_percentages_stay_fractions(saved):
    path, kinds = saved(formatted([0.07, 0.4], "0%")), {"x": Kind.NUMBER}
    new = read_new_rows(
        path, OPTIONS, types=kinds, formats={"x": Format()}, target="", convert=False
    )
    assert new.frame["x"].tolist() == [0.07, 0.4]


def test_a_new_id_that_repeats_is_noted():
    both, notes = pd.DataFrame({"id": [1, 2, 3, 3], "x": [5, 6, 7, 8]}), []
    assert unseen_rows(both, 2, ["id"], [], notes).tolist() == [0, 1]
    assert "repeats a new “id” in 1 row (such as its row 2)" in notes[0]


@pytest.mark.parametrize(
    ("years", "expected"),
    [
        (range(40, 100), [1955, 2005]),
        (range(10, 56), [2055, 2005]),
        ([70, *range(25, 69)], [2055, 2005]),
    ],
)
def test_two_digit_years_stay_in_the_first_files_century(later, years, expected):
    first = [f"1/31/{year:02}" for year in years]
    assert later(first, ["1/31/55", "1/31/05"]).dt.year.tolist() == expected


def test_birth_dates_with_two_digit_years_keep_their_order(saved):
    born = tabbed(f"1/31/{year % 100:02}" for year in range(1935, 2010))
    table = read_upload(saved(born), OPTIONS, target="", convert=False, types={}).table
    assert table.frame["x"].dt.year.tolist() == list(range(1935, 2010))
    assert "two-digit years are read as 1929 to 2028" in " ".join(table.notes)

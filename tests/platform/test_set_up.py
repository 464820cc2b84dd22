import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from flockstep.errors import InputError
from flockstep.tables.reading import read_table
from flockstep.tables.schema import Kind
from flockstep_platform.models import Project
from flockstep_platform.projects.store import load_table
from tests.library.tables.test_reading import workbook
from tests.support.tables import houses

TABLE = houses(60)[["age", "width"]].assign(outcome=["kept", "kept", "left"] * 20)


@pytest.fixture
def set_up(owner, client_of):
    def upload(content):
        client = client_of(owner)
        return client, client.post("/new/", {"file": SimpleUploadedFile("t.csv", content)}).url

    return upload


@pytest.mark.parametrize(
    ("kind", "cells", "expected"),
    [
        (Kind.CATEGORY, ["07", "1.50", " 7"], ["07", "1.50", "7"]),
        (Kind.NUMBER, ["00123", "00007"], [123, 7]),
        (Kind.NUMBER, ["12"] * 30 + ["n.d.?"], [12] * 30 + [None]),
        (Kind.BOOLEAN, ["Yes", "n", "1", "?"], [True, False, True, None]),
        (Kind.DATE, ["20240131"], [pd.Timestamp("2024-01-31")]),
        (Kind.DATE, ["", ""], [None, None]),
    ],
)
def test_a_column_is_read_as_the_chosen_type(tmp_path, kind, cells, expected):
    pd.DataFrame({"other": "x", "it": cells}).to_csv(tmp_path / "t.csv", index=False)
    column = read_table(tmp_path / "t.csv", types={"IT": kind})["it"]
    assert [None if pd.isna(value) else value for value in column] == expected


def test_types_and_the_positive_class_are_chosen_in_the_preview(set_up, run_jobs):
    client, url = set_up(TABLE.to_csv(index=False).encode())
    offered = client.get(url).context["form"].fields["positive"].choices
    assert offered == [("left", "left"), ("kept", "kept")]
    refreshed = client.post(url, {"target": 1}, headers={"HX-Request": "true"})
    assert not refreshed.context["form"].classes and not refreshed.context["form"].errors

    answers = {
        "name": "T",
        "target": 2,
        "baseline": "ticked",
        "baseline_1": "on",
        "positive": "kept",
    }
    assert "“width” should be a date" in client.post(url, answers | {"kind_1": "date"}).text
    assert client.post(url, answers | {"kind_0": "category"}).status_code == 302
    run_jobs()
    project = Project.objects.get()
    assert (
        project.classes == ["left", "kept"] and project.columns.get(name="age").kind == "category"
    )
    assert [feature.name for feature in project.features.all()] == ["width"]
    assert load_table(project)["age"].tolist() == TABLE["age"].astype(str).tolist()


@pytest.mark.parametrize(
    ("cell", "option", "answer"),
    [
        (b"01/02/2024", "date_order", "day-first"),
        (b"1,234", "decimal", ","),
        (b"caf\xe9", "encoding", "windows-1252"),
    ],
)
def test_an_ambiguity_is_asked_at_its_own_field(set_up, cell, option, answer):
    client, url = set_up(b"a;b\n" + (cell + b";x\n") * 3)
    errors = client.get(url).context["reading"].errors
    assert list(errors) == [option] and "--" not in errors[option][0]
    assert "Create project" in client.get(url, {option: answer}).text


def test_the_command_and_the_api_take_types(tmp_path, owner, api_of, run_jobs):
    TABLE.to_csv(path := tmp_path / "t.csv", index=False)
    call_command("create", "a", str(path), "--target", "outcome", "--type", "Age=text")
    with path.open("rb") as file:
        body = {"name": "b", "file": file, "target": "outcome", "type": ["age=text"]}
        assert api_of(owner).post("/api/projects/", body, format="multipart").status_code == 202
    run_jobs()
    assert [p.columns.get(name="age").kind for p in Project.objects.all()] == ["text", "text"]
    for choice, message in [
        ("age=int", "types are"),
        ("x=date", "no column"),
        ("age=image", "ZIP"),
    ]:
        with pytest.raises(InputError, match=message):
            call_command("create", "c", str(path), "--target", "outcome", "--type", choice)


def test_the_sheet_is_picked_from_a_list_and_the_header_row_named(set_up):
    client, url = set_up(workbook(Old=[["a", "b"], [1, 2]], New=[["x", "y"], [2023, 2024], [1, 2]]))
    assert '<option value="New">New</option>' in client.get(url).text
    form = client.get(url, {"sheet": "New", "header_row": 2}).context["form"]
    assert [column.name for column in form.preview.columns] == ["2023", "2024"]
    assert form.options.header_row == "2"

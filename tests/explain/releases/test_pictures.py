"""Releases of photo projects: each way to get a crowd feature, with blanks and a holdout."""

import io
import zipfile

import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from PIL import Image

from flockstep.errors import InputError
from flockstep_explain.releases.job_kinds import PREDICT
from flockstep_platform.jobs.runner import finish
from tests.explain.releases.tools import by_api, by_command, predicted, saved

WARM = "Warm?"
NEW = ["a-red.png", "b-blue.png", "c-red.png", "d-blue.png"]


def pictures(path, names, table=None):
    with zipfile.ZipFile(path, "w") as archive:
        for n, name in enumerate(names):
            with archive.open(name, "w") as file:
                colour = (230 - 2 * n, 2 * n, 20) if "red" in name else (20, 2 * n, 230 - 2 * n)
                Image.new("RGB", (32, 32), colour).save(file, "PNG")
        if table is not None:
            archive.writestr("table.csv", table.to_csv(index=False))
    return path


@pytest.fixture
def look(client_of, owner):
    def answers(task):
        picture = client_of(owner).get(task["items"][0]["picture"]).getvalue()
        return ["yes" if Image.open(io.BytesIO(picture)).getpixel((0, 0))[0] > 99 else "no"]

    return answers


def test_each_way_works_on_photos_with_blanks_and_a_holdout(
    make_project, ask, look, release_of, client_of, api_of, owner, monkeypatch, tmp_path, capsys
):
    monkeypatch.setattr("flockstep.tables.folds.HOLDOUT_FROM", 20)
    colours = ["red", "blue"] * 20
    names = [f"{n}-{colour}.png" for n, colour in enumerate(colours)]
    table = pd.DataFrame({"photo": names, "weight": [1.5, 1.5, 2.5, 2.5] * 10, "colour": colours})
    project = make_project(pictures(tmp_path / "old.zip", names, table), target="colour")
    ask(project, WARM, look)
    rows = pd.DataFrame({"photo": NEW, "weight": 1.5, WARM: ["yes", "no", None, "can't tell"]})
    new = pictures(tmp_path / "new.zip", [*NEW, "stray.png"], rows)

    for route, chances, score in (
        ("stand-in", [1, 0, 1, 0.5], 1),
        ("drop", [0.5] * 4, 0.5),
        ("people", [1, 0, 0.5, 0.5], 1),  # its holdout is scored with the stand-in's answers
    ):
        release = release_of(project, crowd={WARM: route})
        path, found = saved(release, tmp_path), release.findings
        printed = predicted(path, new, "--reasons")
        assert printed["probability_red"].tolist() == pytest.approx(chances, abs=0.15)
        assert printed.columns[0] == "prediction" and printed["photo"].tolist() == NEW
        assert "1 picture that the table doesn't name: “stray.png”" in capsys.readouterr().err
        assert predicted(path, new, "--ids").iloc[:, 0].tolist() == NEW
        assert by_command(path, rows[:2], "--ids")["photo"].tolist() == NEW[:2]
        assert found["holdout"]["score"]["value"] == pytest.approx(score, abs=0.3 * (score < 1))
        assert any("same answer" in warning for warning in found["warnings"]) == (route == "drop")
        assert ("without people's answers" in found["summary"]) == (route == "people")

    renamed = rows.rename(columns={"photo": "file"})
    assert by_command(path, renamed)["file"].tolist() == NEW
    assert [a["ids"] for a in by_api(api_of(owner), release, rows)] == [{"photo": n} for n in NEW]
    client, upload = client_of(owner), SimpleUploadedFile("new.zip", new.read_bytes())
    batch = client.post(f"{release.get_absolute_url()}predict/", {"file": upload}).url
    finish(project.jobs.filter(kind=PREDICT.name))
    assert all(name in client.get(batch).text for name in (*NEW, "stray.png"))
    download = pd.read_csv(io.BytesIO(client.get(f"{batch}predictions.csv").getvalue()))
    assert download["photo"].tolist() == NEW
    assert download["probability_red"].tolist() == pytest.approx(printed["probability_red"])


def test_a_stand_in_looks_at_pictures_that_come_alone(
    make_project, ask, look, release_of, tmp_path
):
    names = [f"{('red', 'blue')[n % 2]}/{n}.png" for n in range(20)]
    project = make_project(pictures(tmp_path / "old.zip", names), target="colour")
    ask(project, WARM, look)
    new = pictures(tmp_path / "new.zip", NEW[:2])
    path = saved(release_of(project), tmp_path)
    rows = predicted(path, new)[["image", "prediction"]]
    assert rows.to_numpy().tolist() == [["a-red.png", "red"], ["b-blue.png", "blue"]]
    with pytest.raises(InputError, match="names none of the pictures sent"):
        by_command(path, f"image\n{new}\n")

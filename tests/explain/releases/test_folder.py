"""The folder works with the kit alone, and goes on working."""

import json
import resource
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import pandas as pd
import pytest
from django.core.management import call_command
from packaging.requirements import Requirement

import flockstep
from flockstep.errors import InputError
from flockstep_explain.releases.writing import write_folder
from flockstep_features.sandbox import ConfinementUnavailable
from tests.explain.releases.tools import by_api, by_command
from tests.support.server import flockstep as flockstep_command
from tests.support.tables import AREA, houses

KEPT = Path(__file__).with_name("format-1")
ONE_HOT = """
from flockstep import Feature
from flockstep.eng.external import OneHotEncoder
feature = Feature("colour", [lambda x: x.str.upper(), OneHotEncoder()], name="Colour")
"""
SCRIPT = """
import importlib.util, sys
sys.path.insert(0, sys.argv[1])
import flockstep, pandas
assert not any(map(importlib.util.find_spec, ["django", "torch", "flockstep_features", "numba"]))
print(flockstep.load_release(sys.argv[2]).predict(pandas.read_csv(sys.argv[3])).tolist())
"""


def install(name, site):
    """Link an installed distribution, and those that it requires, into a folder of their own."""
    installed = distribution(name)
    for top in {file.parts[0] for file in installed.files} - {"..", "__pycache__"}:
        if not (site / top).exists():
            (site / top).symlink_to(installed.locate_file(top))
    for required in map(Requirement, installed.requires or []):
        if not required.marker or required.marker.evaluate({"extra": ""}):
            install(required.name, site)


def test_it_predicts_as_the_server_does_with_only_its_own_requirements(
    project, accept, api_of, owner, tmp_path
):
    accept(project, AREA)
    accept(project, ONE_HOT)
    call_command("release", project.slug, "--out", str(out := tmp_path / "out"))
    (site := tmp_path / "site").mkdir()
    zipfile.ZipFile(next(out.glob("*.whl"))).extractall(site)
    for pin in (out / "requirements.txt").read_text().split():
        install(Requirement(pin).name, site)
    new = houses(20, seed=1).assign(colour=["mauve", "red"] * 10)
    new.to_csv(tmp_path / "new.csv", index=False)

    command = [sys.executable, "-ISc", SCRIPT, site, out, tmp_path / "new.csv"]
    done = subprocess.run(command, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    served = by_api(api_of(owner), project.releases.get(), new)
    assert json.loads(done.stdout) == [answer["prediction"] for answer in served]


def test_the_command_writes_an_earlier_release_and_overwrites_nothing_else(project, tmp_path):
    (tmp_path / "requirements.txt").write_text("mine")
    with pytest.raises(InputError, match="would be overwritten"):
        call_command("release", project.slug, "--out", str(tmp_path))
    assert not project.releases.exists()
    for options, number in (((), 1), ((), 2), (("--number", "1"), 1)):
        call_command("release", project.slug, "--out", str(tmp_path / "out"), *options)
        assert flockstep.load_release(tmp_path / "out").manifest.number == number
        assert len(list(tmp_path.glob("out/*.whl"))) == 1
        (tmp_path / "out" / "flockstep_kit-0.0.1-py3-none-any.whl").touch()
    assert project.releases.count() == 2


def test_a_full_disk_leaves_the_earlier_release_whole(project, accept, release_of, tmp_path):
    """A limit on the size of files stands in for the disk: it lets the first of them through."""
    accept(project, AREA)
    (out := tmp_path / "out").mkdir()
    write_folder(release_of(project), out)
    second = release_of(project)

    def contents():
        return {path: path.is_file() and path.read_bytes() for path in out.rglob("*")}

    before, limits = contents(), resource.getrlimit(resource.RLIMIT_FSIZE)
    room = len((second.open_folder() / "release.json").read_bytes())
    resource.setrlimit(resource.RLIMIT_FSIZE, (room, limits[1]))
    try:
        with pytest.raises(InputError, match="write it again with --number 2"):
            write_folder(second, out)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents() == before


@pytest.fixture
def kept(tmp_path):
    return shutil.copytree(KEPT, tmp_path / "kept")


def test_a_folder_of_the_first_format_still_gives_its_predictions_and_reasons(kept):
    """Never regenerate this folder: it stands for those that people have kept."""
    expected = pd.read_csv(KEPT / "expected.csv")
    assert flockstep.load_release(kept).predict(expected) == pytest.approx(expected["prediction"])
    assert by_command(kept, expected, "--reasons")["reason_1"].equals(expected["reason_1"])


@pytest.mark.parametrize(
    ("column", "unknown"), [("age", None), ("district", None), ("district", "new")]
)
def test_a_folder_of_the_first_format_reads_unknown_values_as_unknown(kept, column, unknown):
    model, rows = flockstep.load_release(kept), houses(200, seed=1)
    change = model.predict(rows.assign(**{column: unknown})) - model.predict(rows)
    assert abs(change.mean()) < 12 < change.std()


def test_code_that_cannot_be_confined_runs_only_on_request(kept, monkeypatch):
    def refuse(*arguments):
        raise ConfinementUnavailable("confinement needs Linux.")

    monkeypatch.setattr("flockstep_features.sandbox.pool.with_child", refuse)
    expected = pd.read_csv(KEPT / "expected.csv")
    with pytest.raises(InputError, match=r"needs Linux.*--unconfined"):
        by_command(kept, expected)
    printed = by_command(kept, expected, "--unconfined")
    assert list(printed["prediction"]) == pytest.approx(expected["prediction"])


def test_the_command_starts_without_django(kept, tmp_path):
    done = flockstep_command(
        tmp_path, "predict", kept, KEPT / "expected.csv", "--reasons", PYTHONPROFILEIMPORTTIME="1"
    )
    assert done.stdout.startswith("prediction,"), done.stderr
    assert "django" not in done.stderr and "pandas" in done.stderr


@pytest.mark.parametrize(
    ("file", "damage", "said"),
    [
        ("release.json", lambda data: data.replace(b'"format": 1', b'"format": 9'), "format 9"),
        ("release.json", lambda data: data[:99], "damaged"),
        ("release.json", None, "lacks release.json"),
        ("model.txt", lambda data: data[:2000], "cut short"),
        ("features/*.pickle", lambda data: data[:99], "Centred"),
        ("features/*.py", None, "not a complete release"),
    ],
)
def test_a_damaged_or_newer_folder_gets_one_message(kept, file, damage, said):
    path = next(kept.glob(file))
    path.write_bytes(damage(path.read_bytes())) if damage else path.unlink()
    with pytest.raises(InputError, match=said):
        by_command(kept, houses(2))
    with pytest.raises(flockstep.FlockstepError, match=said):
        flockstep.load_release(kept).predict(houses(2))

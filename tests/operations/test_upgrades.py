"""Homes and releases that earlier versions wrote. A backup, unpacked, is a home."""

import inspect
import json
import sqlite3
import zipfile
from contextlib import closing

import pandas as pd
import pytest
from django.db.migrations import RunPython
from django.db.migrations.loader import MigrationLoader

from flockstep import load_release
from tests.operations import stored_release
from tests.operations.stored_home import FOLDER, run_in
from tests.support.server import ON_POSTGRES, flockstep
from tests.support.tables import feature_source

TWIN = feature_source(["width", "depth"], "lambda t: t.prod(axis=1)")
USE_IT = f"""
import json
from django.core.management import call_command

call_command("leaderboard", "houses", "--json")

from flockstep_platform.models import Project, User
from tests.operations.routes import ask_for_every_page
from tests.operations.world import our_models
from tests.support.features import judged

counts = {{model._meta.db_table: model._base_manager.count() for model in our_models()}}
pages = ask_for_every_page(User.objects.get(username="first"))
broken = [address for address, page in pages.items() if page.status_code >= 500]
twin = judged(Project.objects.get(slug="houses"), {TWIN!r})
print(json.dumps([counts, broken, twin.status, twin.flags]))
"""


def row_counts(path):
    ours = "SELECT name FROM sqlite_master WHERE type = 'table'"
    with closing(sqlite3.connect(path)) as database:
        names = [name for (name,) in database.execute(ours)]
        return {n: database.execute(f"SELECT count(*) FROM {n}").fetchone()[0] for n in names}


def test_there_is_a_stored_home():
    assert list(FOLDER.glob("*.zip"))


@pytest.mark.database
@pytest.mark.parametrize("stored", sorted(FOLDER.glob("*.zip")), ids=lambda path: path.stem)
def test_a_stored_home_opens_whole(stored, tmp_path):
    with zipfile.ZipFile(stored) as archive:
        archive.extractall(tmp_path)
    before = row_counts(tmp_path / "flockstep.sqlite3")
    if ON_POSTGRES:
        flockstep(tmp_path, "restore", stored).check_returncode()
    board, _, used = run_in(tmp_path, USE_IT).rstrip().rpartition("\n")
    features = {feature["name"]: feature for feature in json.loads(board)["features"]}
    assert (features["Area"]["status"], features["Area"]["gain"] > 0) == ("accepted", True)

    after, broken, status, flags = json.loads(used)
    assert [table for table, count in after.items() if count < before.get(table, 0)] == []
    assert broken == []
    assert (status, flags) == ("declined", ["duplicate"])  # so the stored values were read


@pytest.mark.parametrize(
    "stored", sorted(stored_release.FOLDER.glob("*.zip")), ids=lambda p: p.stem
)
def test_a_stored_release_predicts_as_it_did(stored):
    with zipfile.ZipFile(stored) as archive, archive.open(stored_release.EXPECTED) as file:
        rows = pd.read_csv(file)
    assert load_release(stored).predict(rows) == pytest.approx(rows["prediction"])


def test_data_migrations_write_to_the_database_that_they_run_on():
    """A backup is migrated under another alias while it is restored."""
    steps = [
        (key, operation.code)
        for key, migration in MigrationLoader(None).disk_migrations.items()
        for operation in migration.operations
        if isinstance(operation, RunPython) and type(migration).__module__.startswith("flockstep")
    ]
    assert steps
    assert {key for key, code in steps if "alias" not in inspect.getsource(code)} == set()

"""Backing up a running server, and restoring. Moving between databases: test_many_machines."""

import random
import sqlite3
import zipfile
from contextlib import closing

import pytest

from tests.support.deployment import Deployment
from tests.support.drill import Drill
from tests.support.homes import migrated
from tests.support.server import flockstep

pytestmark = pytest.mark.database
SHOW = """
from django.core.files.storage import default_storage
from flockstep_crowd.models import Label, Study
from flockstep_features.models import Feature
from flockstep_platform.models import Column, Project
names = [name for feature in Feature.objects.all() for name in feature.values_files]
names += [column.file for column in Column.objects.exclude(file="")]
names += [name for p in Project.objects.all() for name in (p.table_file, p.splits_file)]
assert all(default_storage.open(name).read().endswith(b"PAR1") for name in names)
assert Label.objects.given().count() == Study.objects.get().spent
print(Study.objects.get().spent, *Project.objects.values_list("slug", flat=True))
"""


@pytest.fixture(scope="module")
def backup(tmp_path_factory):
    """Made while people vote and a verdict is under way. With it, the labels before and after."""
    folder = tmp_path_factory.mktemp("running")
    migrated(folder / "home")
    with Deployment(folder) as deployment:
        drill = Drill(deployment)
        with drill.people_voting(pause=0.1):
            drill.voting()
            drill.verdicts()
            before = drill.study.count_labels()
            deployment.command("backup", folder / "backup.zip")
        return folder / "backup.zip", before, drill.study.audit()[0]


def restored(home):
    shown = flockstep(home, "shell", "-v0", "-c", SHOW)
    assert shown.returncode == 0, shown.stderr
    return shown.stdout.split()


def refusal(done):
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1), done.stderr
    return done.stderr


def test_a_backup_of_a_running_server_is_whole_and_overwrites_only_if_told(backup, tmp_path):
    path, before, after = backup
    assert path.stat().st_mode & 0o077 == 0
    assert flockstep(tmp_path, "restore", path).returncode == 0
    labels, slug = restored(tmp_path)
    assert (before <= int(labels) <= after, slug) == (True, "houses")
    assert (tmp_path / "secret-key").read_text() == (path.parent / "home/secret-key").read_text()

    assert "--overwrite" in refusal(flockstep(tmp_path, "restore", path))
    assert "exists already" in refusal(flockstep(tmp_path, "backup", path))
    stray = tmp_path / "files/projects/later/table.parquet"
    stray.parent.mkdir()
    stray.touch()
    for file in tmp_path.glob("files/projects/*/*.parquet"):
        file.write_bytes(bytes(file.stat().st_size))
    assert flockstep(tmp_path, "restore", path, "--overwrite").returncode == 0
    assert (restored(tmp_path), stray.exists()) == ([labels, slug], False)


def rewritten(path, copy, database):
    with zipfile.ZipFile(path) as source, zipfile.ZipFile(copy, "w") as archive:
        for name in source.namelist():
            archive.writestr(name, database if name == "flockstep.sqlite3" else source.read(name))
    return copy.read_bytes()


def test_an_unsound_backup_is_refused_and_changes_nothing(backup, tmp_path):
    path, home, bad = backup[0], migrated(tmp_path / "home"), tmp_path / "bad.zip"
    flockstep(home, "restore", path)
    before, whole = restored(home), path.read_bytes()
    with zipfile.ZipFile(path) as archive:
        newer = archive.extract("flockstep.sqlite3", tmp_path)
    with closing(sqlite3.connect(newer)) as database, database:
        database.execute(
            "INSERT INTO django_migrations VALUES (9999, 'platform', 'x', '2030-01-01')"
        )
    middle = len(whole) // 2
    for content, cause in [
        (whole[:middle], "can't be restored"),
        (whole[:middle] + random.Random(0).randbytes(400) + whole[middle + 400 :], "bad.zip"),
        (rewritten(path, bad, b"no database" * 100), "can't be restored"),
        (rewritten(path, bad, (tmp_path / "flockstep.sqlite3").read_bytes()), "newer Flockstep"),
    ]:
        bad.write_bytes(content)
        assert cause in refusal(flockstep(home, "restore", bad, "--overwrite"))
    assert restored(home) == before


def test_a_damaged_database_says_what_to_do(tmp_path):
    (tmp_path / "flockstep.sqlite3").write_bytes(b"no database" * 100)
    done = flockstep(tmp_path, "backup", tmp_path / "backup.zip", DATABASE_URL="")
    assert "restore a backup" in refusal(done)

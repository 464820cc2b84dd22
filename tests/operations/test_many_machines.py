"""A web server and two workers that share PostgreSQL and S3, and no disk."""

import io
import json
import zipfile

import pandas as pd
import pytest
from urllib3 import encode_multipart_formdata

from tests.support.caller import Unanswered, eventually
from tests.support.deployment import Deployment
from tests.support.drill import PROJECT, Drill
from tests.support.homes import migrated
from tests.support.s3 import S3
from tests.support.server import flockstep
from tests.support.tables import AREA, houses

WORKERS = ("first", "second")


@pytest.fixture(scope="module")
def s3():
    with S3() as running:
        yield running


@pytest.fixture(scope="module")
def drill(tmp_path_factory, postgres, s3):
    """All three start at once on an empty database."""
    folder = tmp_path_factory.mktemp("machines")
    shared = {
        "DATABASE_URL": postgres.database_for(folder),
        "FLOCKSTEP_SECRET_KEY": "shared by all",
        "FLOCKSTEP_LEASE_SECONDS": "3",
    }
    with Deployment(folder, workers=WORKERS, apart=True, **shared, **s3.settings) as deployment:
        yield Drill(deployment)


def test_both_workers_work_and_nothing_is_kept_on_their_disks(drill, s3):
    deployment = drill.deployment
    with drill.people_voting():
        for _ in range(12):
            assert drill.owner.wait_for(drill.verdicts())["status"] == "done"
            if all("(judge) ended" in deployment.log(name) for name in WORKERS):
                break
        else:
            pytest.fail("One worker gave every verdict.")
        drill.voting()
    assert drill.check() > 0
    assert "Area 0" in json.dumps(drill.owner.get(f"{PROJECT}leaderboard/"))
    assert any(name.endswith(".parquet") for name in s3.names())
    for name in ("server", *WORKERS):
        files = [path for path in deployment.home(name).rglob("*") if path.is_file()]
        assert {path.suffix for path in files} <= {".lock"}
        assert "Traceback" not in deployment.log(name)


def test_a_study_goes_on_after_postgresql_crashes(drill, postgres):
    with drill.people_voting():
        drill.voting()
        job = drill.verdicts()
        postgres.crash()
        assert drill.owner.get("/health") == {"alive": True}
        for path in ("/ready", PROJECT):
            with pytest.raises(Unanswered, match="database"):
                drill.owner.get(path)
        postgres.start()
        assert drill.owner.wait_for(job)["status"] == "done"
        drill.voting()
    assert drill.check() > 0
    assert eventually(lambda: drill.owner.get("/ready")) == {"database": True, "storage": True}


def test_a_refused_write_fails_the_job_visibly_and_a_retry_finishes_it(drill, s3):
    with s3.refusing_writes():
        job = drill.owner.wait_for(drill.verdicts())
        done = flockstep(
            drill.deployment.home(),
            "create",
            "x",
            drill.table,
            "--target",
            "price",
            **drill.deployment.settings,
        )
    assert job["status"] == "failed"
    assert "store a file" in job["message"]
    assert (done.returncode, "store a file" in done.stderr) == (1, True)
    assert "Traceback" not in done.stderr
    drill.owner.call("POST", f"/api/jobs/{job['id']}/retry/")
    drill.check()


def test_a_release_predicts_alike_everywhere_and_goes_with_its_project(drill, s3, tmp_path):
    def stored():
        """Each project's folder, and each upload."""
        return {tuple(name.split("/")[:2]) for name in s3.names() if "probe/" not in name}

    def send(path, table):
        form = encode_multipart_formdata({"file": ("rows.csv", table.to_csv(index=False))})
        return json.loads(owner.fetch("POST", path, *form))

    def finish(job):
        ended = owner.wait_for(job)
        assert ended["status"] == "done", ended

    owner, before, new = drill.owner, stored(), houses(30, seed=5)
    finish(drill.imports())
    project = f"/api/projects/{drill.projects.pop()}/"
    finish(owner.call("POST", f"{project}features/", source=AREA)["job"])
    finish(owner.call("POST", f"{project}releases/", note="First"))
    release, rows = f"{project}releases/1/", new[["width", "depth"]]

    at_once = owner.call("POST", f"{release}predict/", rows=rows.to_dict("records"))
    expected = pd.Series([one["prediction"] for one in at_once["predictions"]])
    assert expected.corr(new["width"] * new["depth"]) > 0.7
    batch = send(f"{release}batches/", rows)
    finish(batch["job"])
    by_worker = io.BytesIO(owner.fetch("GET", f"{release}batches/{batch['id']}/predictions.csv"))
    with zipfile.ZipFile(io.BytesIO(owner.fetch("GET", f"{release}folder.zip"))) as archive:
        archive.extractall(tmp_path / "release")
    [manifest] = (tmp_path / "release").rglob("release.json")
    rows.to_csv(tmp_path / "rows.csv", index=False)
    alone = flockstep(tmp_path / "laptop", "predict", manifest.parent, tmp_path / "rows.csv")
    for table in (by_worker, io.StringIO(alone.stdout)):
        assert list(pd.read_csv(table)["prediction"]) == pytest.approx(list(expected))

    assert owner.wait_for(send(f"{project}versions/", new[["colour"]]))["status"] == "failed"
    assert sorted(folder for folder, _ in stored() - before) == ["projects", "uploads"]
    owner.call("DELETE", project)
    assert eventually(lambda: stored() == before)


def test_a_restore_is_refused_while_another_machine_uses_the_database(drill, tmp_path):
    done = flockstep(tmp_path, "restore", drill.table, "--overwrite", **drill.deployment.settings)
    assert (done.returncode, "Stop the server" in done.stderr) == (1, True)


def test_a_backup_moves_to_sqlite_and_back_unchanged(drill, postgres, tmp_path):
    def run(home, *args, **settings):
        done = flockstep(tmp_path / home, *args, **settings)
        assert done.returncode == 0, done.stderr
        return done.stdout

    drill.check()
    there, back = tmp_path / "there.zip", tmp_path / "back.zip"
    drill.deployment.command("backup", there)
    records = json.loads(drill.deployment.command("dumpdata"))
    migrated(tmp_path / "laptop")
    run("laptop", "restore", there, DATABASE_URL="")
    run("laptop", "backup", back, DATABASE_URL="")
    again = {"DATABASE_URL": postgres.database_for(tmp_path)}
    run("again", "restore", back, **again)
    assert json.loads(run("again", "dumpdata", **again)) == records
    # New rows must get ids beyond the restored ones.
    run("again", "create", "More", drill.table, "--target", "price", **again)

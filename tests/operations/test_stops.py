"""A command that is stopped, and a job that kills its worker."""

import json
import os
import signal
import subprocess

import pytest

from tests.support.caller import Caller, eventually
from tests.support.deployment import MAKE_OWNER
from tests.support.homes import migrated
from tests.support.server import PROGRAM, environment, flockstep, serve
from tests.support.tables import AREA, houses

pytestmark = pytest.mark.database

# Python imports these as it starts. This one holds a command in the middle of its job.
HOLD = """
import os, time
from django.utils import module_loading

def hold(run, **args):
    print("Held", flush=True)
    time.sleep(200)

def import_string(path, real=module_loading.import_string):
    return hold if path.endswith("." + os.environ["HOLD_IN"]) else real(path)

module_loading.import_string = import_string
"""
# Opening deadly.csv kills the process, and a worker can't finish slow.csv before that.
DIE = """
import os, pathlib, sys, time

def watch(event, args):
    if event == "open" and str(args[0]).endswith("/deadly.csv"):
        os._exit(9)
    if event == "open" and str(args[0]).endswith("/slow.csv") and "--attempt" not in sys.argv:
        pathlib.Path(__file__).with_name("held").touch()
        time.sleep(200)

sys.addaudithook(watch)
"""
LEFT = """
import json
from flockstep_explain.releases.models import Release
from flockstep_features.models import Feature
from flockstep_platform.models import Job, Upload
print(json.dumps([
    list(Job.objects.exclude(status="done").values_list("kind", flat=True)),
    Feature.objects.filter(origin="code").count(), Upload.objects.count(), Release.objects.count(),
]))
"""


def starting_with(code, folder):
    (folder / "sitecustomize.py").write_text(code)
    return {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.getenv("PYTHONPATH")]))}


def test_a_stopped_command_leaves_nothing_for_a_worker_to_finish(tmp_path):
    home, table, more, area = (tmp_path / name for name in ("home", "a.csv", "b.csv", "area.py"))
    houses(200).to_csv(table, index=False)
    houses(40, seed=1).to_csv(more, index=False)
    area.write_text(AREA)
    migrated(home)
    assert flockstep(home, "create", "Houses", table, "--target", "price").returncode == 0
    for number, function, *command in [
        (signal.SIGINT, "make_release", "release", "houses", "--out", tmp_path / "out"),
        (signal.SIGTERM, "judge_feature", "submit", "houses", area),
        (signal.SIGTERM, "add_rows", "append", "houses", more),
    ]:
        with subprocess.Popen(
            [*PROGRAM, *command],
            env=environment(home, HOLD_IN=function, **starting_with(HOLD, tmp_path)),
            stdout=subprocess.PIPE,
            text=True,
        ) as process:
            assert process.stdout.readline() == "Held\n"
            process.send_signal(number)
            assert process.wait(60) == 130
    left = json.loads(flockstep(home, "shell", "-v0", "-c", LEFT).stdout)
    assert left == [["score-features"], 0, 0, 0]  # which `create` left for whoever reads first


def test_a_job_that_kills_its_worker_fails_alone(tmp_path):
    for name in ("slow.csv", "deadly.csv"):
        houses(100).to_csv(tmp_path / name, index=False)
    settings = {"FLOCKSTEP_LEASE_SECONDS": "2", **starting_with(DIE, tmp_path)}
    with serve(migrated(tmp_path / "home"), **settings) as server:
        token = flockstep(server.home, "shell", "-v0", "-c", MAKE_OWNER).stdout.strip()
        owner, options = Caller(server, f"Bearer {token}"), {"target": "price", "baseline": ""}
        slow = owner.start_import(tmp_path / "slow.csv", name="Slow", **options)
        eventually((tmp_path / "held").exists)
        deadly = owner.start_import(tmp_path / "deadly.csv", name="Deadly", **options)
        assert owner.wait_for(slow)["status"] == "done"
        assert "died 3 times" in owner.wait_for(deadly)["message"]

        refused = flockstep(server.home, "restore", tmp_path / "slow.csv", "--overwrite")
        assert (refused.returncode, "Stop the server" in refused.stderr) == (1, True)

"""Confinement under a Python other than the one that runs the tests."""

import json
import os
import subprocess
import sys

import pytest

from flockstep.checks.limits import Limits
from flockstep_features.sandbox import ConfinementUnavailable, pool
from tests.support.server import environment
from tests.support.tables import houses

CONDA_PYTHON = os.environ.get("FLOCKSTEP_TEST_CONDA_PYTHON")
AREA = """
import ctypes
from flockstep import Feature

def area(houses):
    assert ctypes.CDLL(None).open(b"%s", 0) == -1, "not confined"
    return houses["width"] * houses["depth"]

feature = Feature(["width", "depth"], area)
"""


@pytest.mark.skipif(not CONDA_PYTHON, reason="no conda Python: .ci/run makes one with micromamba")
def test_a_submission_is_confined_and_judged_under_condas_python(tmp_path):
    houses().to_csv(tmp_path / "houses.csv", index=False)
    (tmp_path / "area.py").write_text(AREA % (tmp_path / "houses.csv"))
    borrowed = [path for path in sys.path if "site-packages" in path or sys.base_prefix not in path]
    env = environment(tmp_path / "home", PYTHONPATH=os.pathsep.join(borrowed))

    def flockstep(*arguments):
        command = [CONDA_PYTHON, "-P", "-m", "flockstep_platform", *arguments]
        return subprocess.check_output(command, env=env, cwd=tmp_path, text=True)

    flockstep("create", "houses", "houses.csv", "--target", "price", "--baseline", "age")
    verdict = json.loads(flockstep("submit", "houses", "area.py", "--json"))
    assert verdict["status"] == "accepted", verdict


def test_a_server_that_keeps_dying_gives_its_real_error(monkeypatch):
    def break_the_server(child):
        pool._server._control.send(b"?")  # no order of this kind exists
        pool._server.process.wait()
        child.call(print)

    monkeypatch.setattr(pool, "_server", None)
    with pytest.raises(ConfinementUnavailable, match=r"keeps stopping\. ValueError: not enough"):
        pool.with_child("", Limits(), break_the_server)

"""SIGKILL and Ctrl-C. `python -m benchmarks.faults` is the longer run."""

import os
import re
import signal

import psutil
import pytest
from huggingface_hub import try_to_load_from_cache

from flockstep_crowd.methods.language.embedding import text_model_name
from tests.support.caller import eventually
from tests.support.deployment import Deployment
from tests.support.drill import Drill

OWN_ADDRESS = re.compile(r"'(127\.0\.0\.1|0\.0\.0\.0)'")
# Python imports this as it starts.
WATCH = """
import socket, sys

def watch(event, args):
    if event in ("socket.connect", "socket.sendto", "socket.getaddrinfo", "socket.gethostbyname"):
        if getattr(args[0], "family", None) != socket.AF_UNIX:
            print("Reached for", args, file=sys.stderr)

sys.addaudithook(watch)
print("Watching", file=sys.stderr)
"""


@pytest.mark.database
def test_kills_lose_and_double_nothing_and_no_process_calls_home(tmp_path):
    (tmp_path / "sitecustomize.py").write_text(WATCH)
    path = os.pathsep.join(filter(None, [str(tmp_path), os.environ.get("PYTHONPATH")]))
    has_model = try_to_load_from_cache(text_model_name(), "config.json")
    with Deployment(tmp_path, FLOCKSTEP_LEASE_SECONDS="3", PYTHONPATH=path) as deployment:
        drill = Drill(deployment)
        with drill.people_voting(pause=0.5):
            drill.kill_during("voting", "server", after=0)
            # The first clustering takes seconds to load its model, so the kill is sure to hit.
            jobs = [drill.clustering(), drill.verdicts(), drill.imports()]
            assert drill.restart("worker", during=jobs)
        for job in jobs:
            drill.see_through(job)
        assert drill.check() > 0
    for name in ("server", "worker") if has_model else ("server",):
        assert "Watching" in deployment.log(name)
        reached = re.findall("Reached for .*", deployment.log(name))
        assert [line for line in reached if not OWN_ADDRESS.search(line)] == []


def family_of(server):
    """The worker and the fork server of its sandbox, once they are up."""

    def descendants():
        found = psutil.Process(server.process.pid).children(recursive=True)
        return found if len(found) >= 2 else None

    return eventually(descendants)


def have_ended(processes):
    try:
        return all(not p.is_running() or p.status() == psutil.STATUS_ZOMBIE for p in processes)
    except psutil.NoSuchProcess:
        return False  # it went between the two questions: ask again


def test_a_killed_worker_is_replaced_and_ctrl_c_leaves_no_process(server):
    first = family_of(server)
    psutil.Process(server.process.pid).children()[0].kill()
    eventually(lambda: have_ended(first))
    second = family_of(server)
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(60) in (0, 130)
    eventually(lambda: have_ended(second))


def test_a_killed_server_takes_its_worker_with_it(server):
    family = family_of(server)
    server.process.kill()
    assert eventually(lambda: have_ended(family))

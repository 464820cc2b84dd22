import json
import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flockstep.checks.run import check_feature
from flockstep_features.sandbox import ConfinementUnavailable, paths, pool
from flockstep_features.sandbox.columns import pack_frame, unpack_frame
from flockstep_features.sandbox.pool import with_child
from tests.library.checks import stage
from tests.library.checks.stage import HOMES, problem_of, values_of
from tests.support.tables import feature_source

NOBODY = 65534
# Another Flockstep process: it reports what its features see, then runs one that never ends.
ELSEWHERE = """
import json, os, sys
from flockstep_features.sandbox import pool
from tests.library.checks import stage

stage.IMPORTS, check = "from flockstep import Feature", stage.check  # scikit-learn is slow to load
checked = check('''
import ctypes
c = ctypes.CDLL(None)
c.getenv.restype = ctypes.c_char_p
print(c.getuid(), c.open(b"%s", 0), c.getenv(b"SECRET"))
feature = Feature("age", None)
''' % sys.argv[1])
print(json.dumps([pool._server.process.pid, checked.printed, checked.failure]), flush=True)
check("while True: pass")
"""


def times(factor):
    return values_of(f'f = Feature("age", lambda s: s * {factor})').frames[0]["age"]


def children_of(pid):
    return [int(child) for child in Path(f"/proc/{pid}/task/{pid}/children").read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    except OSError:
        return False


def eventually(condition):
    deadline = time.monotonic() + 15
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def as_an_ordinary_user():
    """A Python and options for Popen. Root's own Python may lie where no one else can run it."""
    if os.getuid():
        return sys.executable, {}
    options = {"user": NOBODY, "group": NOBODY, "extra_groups": []}
    for python in (
        sys.executable,
        shutil.which(f"python3.{sys.version_info.minor}", path=os.defpath),
    ):
        probe = f"import os; os.listdir({str(Path.cwd())!r})"
        try:
            if python and not subprocess.run([python, "-c", probe], **options).returncode:
                return python, options
        except PermissionError:
            continue
    return pytest.skip("no Python here, or not this checkout, is open to other users than root")


def test_threads_each_get_their_own_values():
    with ThreadPoolExecutor(4) as threads:
        for factor, values in enumerate(threads.map(times, range(8))):
            assert values.equals(HOMES["age"] * factor)


def test_a_server_that_dies_under_a_feature_is_replaced(monkeypatch):
    monkeypatch.setattr(pool, "_server", None)  # the other tests keep theirs, with its libraries
    monkeypatch.setattr(stage, "IMPORTS", "from flockstep import Feature")
    times(1)
    server = pool._server.process
    with ThreadPoolExecutor(1) as thread:
        slow = thread.submit(values_of, 'import time; time.sleep(0.1); f = Feature("age", None)')
        time.sleep(0.1)
        server.kill()
        assert slow.result().frames[0]["age"].equals(HOMES["age"])
    assert times(2).equals(HOMES["age"] * 2)
    assert pool._server.process is not server
    pool._server.stop()


def test_an_ordinary_user_is_confined_too_and_the_server_dies_with_its_parent():
    python, options = as_an_ordinary_user()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o777)
        canary = Path(folder, "canary")
        canary.write_text("anyone may read this")
        canary.chmod(0o666)
        env = {
            "FLOCKSTEP_HOME": f"{folder}/home",
            "PYTHONPATH": ":".join(p for p in sys.path if not p.startswith(sys.base_prefix)),
            "SECRET": "canary",
        }
        command = [python, "-c", ELSEWHERE, canary]
        with subprocess.Popen(command, env=env, stdout=subprocess.PIPE, **options) as parent:
            try:
                server, printed, failure = json.loads(parent.stdout.readline())
                time.sleep(0.3)
                family = [server, *children_of(server)]
            finally:
                parent.send_signal(signal.SIGKILL)
    assert (printed.split(), failure) == ([str(os.getuid() or NOBODY), "-1", "None"], None)
    assert len(family) > 1
    eventually(lambda: not any(map(is_running, family)))


def test_a_child_can_import_what_the_server_has_not(monkeypatch):
    monkeypatch.setattr(pool, "_server", server := pool.ForkServer())
    source = feature_source(["age"], '("age", np.sqrt)')  # a tuple step needs scikit-learn
    checked = check_feature(
        source, table=HOMES, problem=problem_of(HOMES["price"]), forbidden={}, runner=with_child
    )
    server.stop()
    assert checked.values.frames[0]["age"].equals(np.sqrt(HOMES["age"]))


def test_a_server_that_fails_its_proof_is_refused(monkeypatch, tmp_path):
    readable = paths.readable_paths([])
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    monkeypatch.setattr(paths, "readable_paths", lambda private: [*readable, str(tmp_path)])
    with pytest.raises(ConfinementUnavailable, match="could still read a file"):
        pool.ForkServer()


def test_a_server_that_cannot_start_says_why(monkeypatch):
    monkeypatch.setattr(pool, "PRELOAD", "no_such_module")
    with pytest.raises(ConfinementUnavailable, match="No module named 'no_such_module'"):
        pool.ForkServer()


def test_a_folder_that_cannot_be_looked_at_is_left_out(monkeypatch):
    usual = paths.readable_paths([])
    # Such as where a moved Python was built. Root may look anywhere, but not at so long a name.
    monkeypatch.setattr(paths, "SYSTEM_PATHS", (*paths.SYSTEM_PATHS, "/" + "x" * 300))
    assert paths.readable_paths([]) == usual


def test_a_home_among_the_libraries_is_refused():
    with pytest.raises(ConfinementUnavailable, match="lies within"):
        paths.readable_paths([Path(sysconfig.get_path("purelib"), "home")])


def test_a_home_in_or_beside_the_environment_is_not_exposed():
    private = [Path(sys.prefix, "home"), Path(sys.prefix).parent / "home", Path(__file__)]
    for readable in paths.readable_paths(private):
        assert not any(path.is_relative_to(readable) for path in private)


def packed(frame):
    layout, buffers = pack_frame(frame)
    return layout, bytearray(b"".join(buffers))


def test_every_plain_type_crosses_unchanged():
    frame = HOMES.iloc[3:].reset_index(drop=True).assign(big=lambda t: t["age"] > 40, gap=np.nan)
    frame.loc[2, "sold"] = pd.NaT
    pd.testing.assert_frame_equal(unpack_frame(*packed(frame), len(frame)), frame)


@settings(max_examples=100)
@given(st.data())
def test_a_damaged_reply_is_refused_or_harmless(data):
    layout, body = packed(HOMES[["colour", "garden", "depth"]].head(12))
    sizes = data.draw(st.sampled_from(layout))["sizes"]
    sizes[data.draw(st.integers(0, len(sizes) - 1))] += data.draw(st.integers(-20, 20))
    body[data.draw(st.integers(0, len(body) - 1))] = data.draw(st.integers(0, 255))
    try:
        frame = unpack_frame(layout, body, 12)
    except (ValueError, IndexError):
        return
    assert len(frame.to_dict("records")) == 12


def test_a_child_collects_garbage_although_its_server_does_not():
    checked = stage.check('import gc\nprint(gc.isenabled())\nfeature = Feature("age", None)')
    assert checked.printed.split()[0] == "True"

"""The checks in the caller's own process: the same outcomes, and no trace left."""

import os
import random
import sys
import threading
import time
import warnings

import numpy as np
import pandas as pd
import pytest

from flockstep.checks import watch
from flockstep.checks.in_process import InProcess
from tests.library.checks.stage import HOMES, check
from tests.library.checks.test_same_everywhere import FAULTS, feature

HERE = InProcess()
MEANS = """
class Means:
    def fit(self, X, y):
        print("fitting")
        self.means = y.groupby(X).mean()
        return self
    def transform(self, X):
        return X.map(self.means)
feature = Feature("district", Means())
"""
FILES = [
    MEANS,
    'feature = Feature(["garden", "colour", "sold", "rooms"])',
    'feature = Feature("depth", lambda s: np.log(s - 6))',
    'feature = Feature("age", lambda s: s + np.random.rand(len(s)))',
    'feature = Feature("age", lambda s: s - s.mean())',
    'feature = Feature("price")',
    "raise SystemExit",
    *(feature(*FAULTS[i][:2]) for i in (0, 6, 9, 13)),
]


@pytest.mark.parametrize("code", FILES, ids=range(len(FILES)))
def test_the_outcome_is_that_of_a_confined_run(code):
    confined = check(code)
    with warnings.catch_warnings(action="error"), np.errstate(all="raise"):
        here = check(code, runner=HERE)
    assert here.printed == confined.printed
    if confined.failure:  # a message may quote the time, or a hash
        assert here.failure.message.split(":")[0] == confined.failure.message.split(":")[0]
        assert (here.failure.advice, here.failure.line) == (
            confined.failure.advice,
            confined.failure.line,
        )
        return
    for ours, theirs in zip(here.values.frames, confined.values.frames, strict=True):
        pd.testing.assert_frame_equal(ours, theirs)


def state():
    seeds = random.getstate(), repr(np.random.get_state())
    settings = list(warnings.filters), np.geterr(), os.environ.get("TZ"), time.localtime(0)
    return seeds, settings, sys.stdout, sys.stderr, round(time.time() / 1e7)


def test_the_process_is_left_as_it_was(tmp_path):
    check(MEANS, runner=HERE)
    before, rows = state(), HOMES.copy()
    check(MEANS, runner=HERE)
    check(feature(*FAULTS[6][:2]), runner=HERE)
    check('feature = Feature("age", lambda s: s.array.__setitem__(0, -1) or s)', runner=HERE)
    assert state() == before and HOMES.equals(rows) and not watch.is_watching()

    (path := tmp_path / "factor").write_text("2")
    reading = f'from pathlib import Path\nk = int(Path({str(path)!r}).read_text())\nfeature = Feature("age", lambda s: s * k)'  # noqa: E501
    assert not check(reading, runner=HERE).values.reads_labels  # the tripwire was reset


def test_ctrl_c_reaches_a_fit_with_labels_and_then_the_caller():
    stop = "y.sum(); signal.raise_signal(signal.SIGINT); assert False"
    interrupted = "import signal" + MEANS.replace('print("fitting")', stop)
    before = state()
    with pytest.raises(KeyboardInterrupt):
        check(interrupted, runner=HERE)
    assert state() == before and check(MEANS, runner=HERE).failure is None


def test_other_threads_keep_their_clock_zone_and_output(capsys):
    seen, lines, done = set(), [], threading.Event()

    def look():
        while not done.is_set():
            try:
                seen.add((round(time.time() / 1e7), time.localtime(0)))
            except Exception as error:
                seen.add(repr(error))
            lines.append(sys.stdout.write("."))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    (thread := threading.Thread(target=look)).start()
    try:
        checked = check('feature = Feature("age", lambda s: print("mine") or s)', runner=HERE)
    finally:
        done.set()
        thread.join()
        sys.setswitchinterval(interval)
    assert len(seen) == 1 and checked.printed == "mine\n"
    assert capsys.readouterr().out == "." * len(lines)

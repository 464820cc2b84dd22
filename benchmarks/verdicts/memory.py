"""The peak memory of a process that holds a table, fits it and gives a verdict by refitting."""

import multiprocessing
import resource
import sys
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor

import numpy as np

from flockstep.tables.schema import Task
from tests.support.made_up import made_up
from tests.support.verdicts import Trials, problem_of


def peak_memory(sizes: Sequence[int]) -> Iterator[list[str]]:
    for rows in sizes:
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
            yield [f"{rows:,}", f"{fresh.submit(_peak_bytes, rows).result() / 1e9:.2f} GB"]


def _peak_bytes(rows: int) -> int:
    table = made_up(Task.BINARY, rows, seed=0)
    trials = Trials(table.columns, problem_of(table.y, table.task))
    trials.verdict(np.random.default_rng(1).normal(size=rows))
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return peak if sys.platform == "darwin" else peak * 1024

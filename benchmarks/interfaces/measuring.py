"""Time the steps of one interface, on one shape of table."""

import os
import sys
import tempfile
import time
from contextlib import chdir, suppress

import psutil

from benchmarks.interfaces.commands import by_commands
from benchmarks.interfaces.notebook import in_a_notebook
from benchmarks.interfaces.server import on_a_server
from benchmarks.interfaces.shapes import SHAPES, write_inputs

PARTS = {"commands": by_commands, "server": on_a_server, "local": in_a_notebook}


def measure(shape: str, part: str, *, cpu: bool) -> dict[str, str]:
    """Each step's time. A step that comes twice gets both."""
    processor_time = time.process_time if part == "local" else _time_of_children
    clock = processor_time if cpu else time.perf_counter
    times: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        write_inputs(SHAPES[shape])
        for name, step in PARTS[part]():
            start = clock()
            step()
            times.setdefault(name, []).append(f"{clock() - start:.2f}")
            print(shape, name, times[name][-1], file=sys.stderr)
    return {name: ", ".join(found) for name, found in times.items()}


def _time_of_children() -> float:
    """The processor time of all that this process has started, running or ended."""
    total = sum(os.times()[2:4])
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:4])
    return total

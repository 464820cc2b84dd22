"""A project's life by commands, each in a new process."""

import subprocess
from functools import partial
from pathlib import Path

from benchmarks.interfaces.shapes import Steps
from tests.support.server import PROGRAM, environment

COMMANDS = {
    "--help": "--help",
    "create": "create bench table.csv --target target",
    "submit": "submit bench product.py",
    "leaderboard": "leaderboard bench",
    "leaderboard, again": "leaderboard bench",
    "values": "values table.csv length.py --target target --out values",
    "release --quick --rows development": "release bench --out quick --quick --rows development",
    "predict, every row, quick model": "predict quick table.csv",
    "suggest --submit": "suggest bench --submit",
    "submit, a batch of 5": "submit bench batch0.py batch1.py batch2.py batch3.py batch4.py",
    "review": "review bench",
    "decide": "decide bench day retire --reason Noise",
    "release": "release bench --out model",
    "predict, every row": "predict model table.csv",
    "predict --reasons, 100 rows": "predict model few.csv --reasons",
    "append, 100 rows": "append bench few.csv",
    "jobs": "jobs bench",
    "backup": "backup backup.zip",
}
IN_TIME_ORDER = {
    "create --time": "create dated dated.csv --target target --time day",
    "relate, 5 events a row": "relate dated events.csv --key customer --cutoff day --event-time at",
    "submit an aggregate": "submit dated spent.py",
    "append a tenth, which moves the holdout": "append dated later.csv",
}


def by_commands() -> Steps:
    for name, line in COMMANDS.items():
        yield f"Command: {name}", partial(_run, "home", line)
    yield "Command: restore", partial(_run, "restored", "restore backup.zip")
    for name, line in IN_TIME_ORDER.items():
        yield f"Command: {name}", partial(_run, "home", line)


def _run(home: str, line: str) -> None:
    env = environment(Path(home).resolve())
    done = subprocess.run([*PROGRAM, *line.split()], env=env, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"flockstep {line}: {done.stderr}")

"""Each contender learns from train.csv and predicts new.csv, in processes of its own."""

import sys
import tempfile
from pathlib import Path

import pandas as pd

from benchmarks.quality.processes import run
from benchmarks.quality.results import Result
from benchmarks.quality.tables import Table

PEERS = {
    "lightgbm": "stopped_lightgbm",
    "autogluon": "autogluon_trees",
    "openfe": "openfe_features",
}
CONTENDERS = [*PEERS, "flockstep", "scout"]
FLOCKSTEP = Path(sys.executable).with_name("flockstep")


def measure(contender: str, table: Table, peers_python: Path) -> Result:
    with tempfile.TemporaryDirectory(prefix="quality-") as scratch:
        folder = Path(scratch)
        table.write(folder)
        if contender in PEERS:
            python = Path(sys.executable) if contender == "lightgbm" else peers_python
            seconds, search = _peer(python, PEERS[contender], table, folder)
        else:
            seconds, search = _flockstep(table, folder, scout=contender == "scout")
        return Result(table.loss(pd.read_csv(folder / "predictions.csv")), seconds, search)


def _peer(python: Path, script: str, table: Table, folder: Path) -> tuple[float, float | None]:
    task = "classes" if table.has_classes else "numbers"
    seconds = run([python, "-m", f"benchmarks.peers.{script}", task], folder)
    search = folder / "search-seconds.txt"
    return seconds, float(search.read_text()) if search.exists() else None


def _flockstep(table: Table, folder: Path, *, scout: bool) -> tuple[float, float | None]:
    task = [] if table.has_classes else ["--task", "numeric"]
    create = [FLOCKSTEP, "create", "trial", "train.csv", "--target", table.target, *task]
    seconds = run(create, folder)
    search = run([FLOCKSTEP, "suggest", "trial", "--submit"], folder) if scout else None
    seconds += run([FLOCKSTEP, "release", "trial", "--out", "release"], folder)
    seconds += run([FLOCKSTEP, "predict", "release", "new.csv"], folder, output="predictions.csv")
    return seconds + (search or 0), search

"""Each contender learns from train.csv and predicts new.csv, in processes of its own."""

import json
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
SCRIPTS = PEERS | {"scout-features": "scout_features"}
CONTENDERS = [*SCRIPTS, "flockstep", "scout"]
FLOCKSTEP = Path(sys.executable).with_name("flockstep")


def measure(contender: str, table: Table, peers_python: Path) -> Result:
    with tempfile.TemporaryDirectory(prefix="quality-") as scratch:
        folder = Path(scratch)
        table.write(folder)
        if contender in SCRIPTS:
            python = peers_python if contender in ("autogluon", "openfe") else Path(sys.executable)
            seconds, search = _script(python, SCRIPTS[contender], table, folder)
        else:
            seconds, search = _flockstep(table, folder, scout=contender == "scout")
        loss = table.loss(pd.read_csv(folder / "predictions.csv"))
        return Result(loss, seconds, search, _accepted(folder / "verdicts.jsonl"))


def _accepted(verdicts: Path) -> int | None:
    if not verdicts.exists():
        return None
    lines = filter(None, verdicts.read_text().splitlines())
    return sum(json.loads(line)["status"] == "accepted" for line in lines)


def _script(python: Path, script: str, table: Table, folder: Path) -> tuple[float, float | None]:
    task = "classes" if table.has_classes else "numbers"
    seconds = run([python, "-m", f"benchmarks.peers.{script}", task], folder)
    search = folder / "search-seconds.txt"
    return seconds, float(search.read_text()) if search.exists() else None


def _flockstep(table: Table, folder: Path, *, scout: bool) -> tuple[float, float | None]:
    task = [] if table.has_classes else ["--task", "numeric"]
    create = [FLOCKSTEP, "create", "trial", "train.csv", "--target", table.target, *task]
    seconds = run(create, folder)
    suggest = [FLOCKSTEP, "suggest", "trial", "--submit", "--json"]
    search = run(suggest, folder, output="verdicts.jsonl") if scout else None
    seconds += run([FLOCKSTEP, "release", "trial", "--out", "release"], folder)
    seconds += run([FLOCKSTEP, "predict", "release", "new.csv"], folder, output="predictions.csv")
    return seconds + (search or 0), search

"""What a contender scored on a table, and the folder that keeps the peers' scores."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path

from benchmarks.quality.tables import Table


@dataclass(frozen=True)
class Result:
    loss: float
    seconds: float  # of the processor, from start-up to the predictions
    search_seconds: float | None = None  # the part that went on looking for features
    accepted: int | None = None  # of Scout's suggestions


def kept(folder: Path, contender: str, table: Table) -> Result | None:
    path = _path(folder, contender, table)
    return Result(**json.loads(path.read_text())) if path.exists() else None


def keep(folder: Path, contender: str, table: Table, result: Result) -> None:
    path = _path(folder, contender, table)
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(asdict(result)) + "\n")


def _path(folder: Path, contender: str, table: Table) -> Path:
    """The fingerprint keeps a changed table from being given its old results."""
    return folder / contender / f"{table.name}-{table.fingerprint}.json"

"""Measure the verdict rule. DATA_FOLDER adds public tables to the made-up ones."""

import argparse
import os
import tempfile
from pathlib import Path

import django

from benchmarks.timing import print_table
from benchmarks.verdicts import accuracy, drift, formulas, memory, mixtures, prunings, streams
from benchmarks.verdicts.tables import public
from flockstep.tables.schema import Task
from tests.support.made_up import Table, made_up

TRUTH_ROWS = 60_000
SIMULATIONS = {  # the parts that make their own tables
    "mixtures": (mixtures.HEADER, mixtures.mixtures),
    "prunings": (prunings.HEADER, prunings.prunings),
    "drift": (drift.HEADER, drift.drift),
}
PARTS = ("speed", "false-accepts", "formulas", "found", "following", *SIMULATIONS, "memory")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data_folder", nargs="?", type=Path)
    parser.add_argument("--part", choices=PARTS, default=PARTS[0])
    parser.add_argument(
        "--rows", type=int, nargs="+", help="default: 3,000 for accuracy, else 30,000"
    )
    parser.add_argument(
        "--trials", type=int, default=500, help="of useless features, formulas, streams or tables"
    )
    parser.add_argument("--seed", type=int, default=0, help="draws the rows and the candidates")
    options = parser.parse_args()

    part, seed = options.part, options.seed
    sizes = options.rows or [30_000 if part in ("speed", "memory") else 3_000]

    if part == "speed":
        return _speed(sizes, seed)
    if part == "memory":
        return print_table(["Rows", "Peak memory"], memory.peak_memory(sizes))
    if part in SIMULATIONS:
        header, simulate = SIMULATIONS[part]
        return print_table(
            header, (row for n in sizes for row in simulate(n, options.trials, seed))
        )
    tables = _tables(options.data_folder)
    if part == "found":
        worth = [f"Worth {share:.1%} or more" for share in accuracy.USEFUL]
        found = accuracy.useful_found(tables, sizes, seed)
        return print_table(["Table", *worth], found)
    tables = [table.shuffled(seed) for table in tables]
    for rows in sizes:
        each = -(-options.trials // len(tables))
        if part == "following":
            print_table(["Table", *streams.HEADER], streams.following(tables, rows, each, seed))
        elif part == "formulas":
            tried = formulas.false_formulas(tables, rows, each, seed)
            print_table(["Table", *formulas.HEADER], tried)
        else:
            accepts = accuracy.false_accepts([t.head(rows) for t in tables], options.trials, seed)
            print_table(["Table", *accuracy.USELESS, "Alone", "In batches", "Refits"], accepts)
    return None


def _tables(folder: Path | None) -> list[Table]:
    tables = [made_up(task, TRUTH_ROWS, seed=i) for i, task in enumerate(Task)]
    return [*tables, *(public(folder, seed=0) if folder else [])]


def _speed(sizes: list[int], seed: int) -> None:
    with tempfile.TemporaryDirectory() as home:
        os.environ["FLOCKSTEP_HOME"] = home
        os.environ["DJANGO_SETTINGS_MODULE"] = "flockstep_platform.settings"
        django.setup()
        from benchmarks.verdicts import speed  # it imports models

        tables = (
            made_up(task, rows, seed=seed, width=speed.WIDTH) for rows in sizes for task in Task
        )
        print_table(["Table", *speed.HEADER], map(speed.time_to_verdict, tables))


if __name__ == "__main__":
    main()

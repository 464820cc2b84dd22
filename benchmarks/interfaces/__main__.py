"""python -m benchmarks.interfaces [--shapes small usual wide classes texts large]

Each shape gets an empty home, and goes through one project's life: by cold commands, and then on
a real server with its worker. docs/speed.md explains the rows.
"""

import os
import sys
import tempfile
import time
from argparse import ArgumentParser
from collections.abc import Callable, Iterator
from contextlib import ExitStack, chdir, suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

import psutil

from benchmarks.interfaces.shapes import DIFFERENCE, LENGTH, PRODUCT, SHAPES, table_of
from benchmarks.interfaces.visitor import Visitor
from benchmarks.timing import print_table
from flockstep import Client
from tests.support.server import flockstep, serve

Steps = Iterator[tuple[str, Callable[[], object]]]

COMMANDS = {
    "--help": "--help",
    "create": "create bench table.csv --target target",
    "submit": "submit bench product.py",
    "leaderboard": "leaderboard bench",
    "leaderboard, again": "leaderboard bench",
    "values": "values table.csv length.py --target target --out values",
    "release": "release bench --out model",
    "predict, every row": "predict model table.csv",
    "predict --reasons, 100 rows": "predict model few.csv --reasons",
    "append, 100 rows": "append bench few.csv",
    "backup": "backup backup.zip",
}
PAGES = {
    "project": "",
    "data": "data/",
    "features": "features/",
    "a feature": "features/1/",
    "editor": "features/new/",
    "leaderboard": "leaderboard/",
    "workbench": "workbench/",
    "an effect": "workbench/effects/1/",
    "examples": "workbench/examples/",
    "quality": "workbench/quality/",
    "correlations": "workbench/relations/",
    "vocabulary": "workbench/vocabulary/",
    "releases": "releases/",
    "release": "releases/1/",
    "report": "releases/1/report.html",
}


def run(home: str, line: str) -> None:
    done = flockstep(Path(home).resolve(), *line.split())
    if done.returncode:
        raise RuntimeError(f"flockstep {line}: {done.stderr}")


def by_commands() -> Steps:
    for name, line in COMMANDS.items():
        yield f"Command: {name}", partial(run, "home", line)
    yield "Command: restore", partial(run, "restored", "restore backup.zip")


def on_a_server(stack: ExitStack) -> Steps:
    started = []
    yield (
        "Command: serve, in an empty home",
        lambda: started.append(stack.enter_context(serve(Path("served").resolve()))),
    )
    owner = Visitor(started[0].url, started[0].first_owner_link)
    client = Client(f"{owner.url}/p/bench/", owner.token)
    project, release = "projects/bench/", "projects/bench/releases/1/"
    file = {"file": ("table.csv", Path("table.csv").read_bytes())}

    def job(path: str, **body: object) -> object:
        return owner.wait_for(owner.api("POST", path, **body).json())

    form = {"name": "bench", "target": "target"}
    yield "Page: upload, up to its set-up", partial(owner.upload, file)
    yield "API: import", partial(job, "projects/", data=form, files=file)
    yield "API: then, until scored", partial(owner.wait_until_scored, "bench")
    yield "Client: rows", client.rows
    yield "Client: try_feature", partial(client.try_feature, LENGTH)
    yield "Client: submit", partial(client.submit, DIFFERENCE)
    yield "Client: then, until scored", partial(owner.wait_until_scored, "bench")
    yield "Client: features", client.features
    yield "API: effects", partial(owner.when_ready, f"{project}workbench/effects/")
    yield "API: correlations", partial(owner.when_ready, f"{project}relations/correlation/")
    yield "API: release", partial(job, f"{project}releases/")
    row = {"rows": client.rows().head(1).astype(str).fillna("").to_dict("records")}
    yield "API: predict a row", partial(owner.api, "POST", f"{release}predict/", json=row)
    yield "API: predict a row, again", partial(owner.api, "POST", f"{release}predict/", json=row)
    yield (
        "API: predict every row, with reasons",
        lambda: owner.wait_for(owner.api("POST", f"{release}batches/", files=file).json()["job"]),
    )
    yield "API: export features", partial(owner.api, "GET", f"{project}exports/features.csv")
    for name, path in PAGES.items():
        for _ in range(2):
            yield f"Page: {name}", partial(owner.page, f"/p/bench/{path}")


def processor_time() -> float:
    """Of all that this process has started, living or ended."""
    total = sum(os.times()[2:4])
    for child in psutil.Process().children(recursive=True):
        with suppress(psutil.NoSuchProcess):
            total += sum(child.cpu_times()[:4])
    return total


def measure(shape: str, clock: Callable[[], float], *, only: str | None) -> dict[str, str]:
    """Each step's time. A step that comes twice gets both."""
    times: dict[str, list[str]] = {}
    with tempfile.TemporaryDirectory() as folder, chdir(folder), ExitStack() as stack:
        table_of(SHAPES[shape], seed=0).to_csv("table.csv", index=False)
        table_of(replace(SHAPES[shape], rows=100), seed=1).to_csv("few.csv", index=False)
        Path("product.py").write_text(PRODUCT)
        Path("length.py").write_text(LENGTH)
        for part, steps in {"commands": by_commands(), "server": on_a_server(stack)}.items():
            for name, step in steps if only in (part, None) else ():
                start = clock()
                step()
                times.setdefault(name, []).append(f"{clock() - start:.2f}")
                print(shape, name, times[name][-1], file=sys.stderr)
    return {name: ", ".join(found) for name, found in times.items()}


def main() -> None:
    parser = ArgumentParser(usage=__doc__)
    parser.add_argument("data", nargs="?", help="not read: every input is generated")
    usual = [name for name in SHAPES if name != "large"]
    parser.add_argument("--shapes", nargs="+", choices=SHAPES, default=usual)
    parser.add_argument("--only", choices=["commands", "server"])
    parser.add_argument("--cpu", action="store_true", help="processor time, for a busy machine")
    args = parser.parse_args()
    clock = processor_time if args.cpu else time.perf_counter
    columns = [measure(shape, clock, only=args.only) for shape in args.shapes]
    print_table(
        ["Seconds", *args.shapes], ([name, *(c[name] for c in columns)] for name in columns[0])
    )


main()

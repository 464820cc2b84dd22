"""Reading and preparing a CSV file, beside a bare `pandas.read_csv`.

python -m benchmarks.reading [DATA_FOLDER] [--large] [--images N]
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from PIL import Image

from benchmarks.timing import print_table, seconds
from flockstep_platform.tables.prepare import prepare
from flockstep_platform.tables.problem import build_problem
from flockstep_platform.tables.profile import profile_column
from flockstep_platform.tables.reading import read_table
from flockstep_platform.tables.schema import Setup

TARGETS = {"adult.csv": "income", "ames.tsv": "SalePrice", "bike.csv": "cnt"}


def mixed(rows: int) -> pd.DataFrame:
    """Twenty columns: ids, dates, counts, decimals with gaps, categories and quoted sentences."""
    rng = np.random.default_rng(0)
    words = np.array(["north", "south", "east", "west", "centre", "None"])
    return pd.DataFrame(
        {
            "id": pd.Series(np.arange(rows)).map("C{:08d}".format),
            "day": np.datetime64("2020-01-13") + rng.integers(0, 1500, rows),
            "note": pd.Series(rng.integers(0, rows, rows)).map(
                "Called twice, about order {}".format
            ),
            **{f"count {i}": rng.poisson(10**i, rows) for i in range(5)},
            **{
                f"amount {i}": np.where(
                    rng.random(rows) < 0.05, np.nan, rng.lognormal(i, 1, rows).round(2)
                )
                for i in range(6)
            },
            **{f"region {i}": rng.choice(words, rows) for i in range(5)},
            "y": rng.integers(0, 2, rows),
        }
    )


def files(folder: Path, *, large: bool) -> Iterator[tuple[str, Path, str]]:
    path = folder / "table.csv"
    for rows in (100_000, 1_000_000):
        frame = mixed(rows)
        frame.to_csv(path, index=False)
        yield "mixed", path, "y"
        frame.to_csv(path, index=False, sep=";", decimal=",", date_format="%d.%m.%Y")
        yield "mixed, European", path, "y"
    rng = np.random.default_rng(0)
    for rows in (100_000, 1_000_000) if large else (100_000,):
        columns = {f"x{i}": rng.normal(0, 10, rows).round(4) for i in range(199)}
        pyarrow.csv.write_csv(pa.table(columns | {"y": rng.integers(0, 2, rows)}), path)
        del columns
        yield "numbers", path, "y"


def peak_megabytes(module: str, call: str) -> str:
    """The peak memory of a fresh process that makes the call. Linux alone reports it."""
    status = Path("/proc/self/status")
    if not status.exists():
        return "?"
    code = f"import pathlib, {module} as m; m.{call}; print(open('{status}').read())"
    report = subprocess.check_output([sys.executable, "-c", code], text=True)
    return f"{int(report.split('VmHWM:')[1].split()[0]) / 1024:,.0f}"


def measure(name: str, path: Path, target: str) -> list[str]:
    with path.open() as file:
        separator = max("\t;,", key=file.readline().count)
    options = {"sep": separator, "decimal": "," if separator == ";" else "."}
    bare = seconds(lambda: pd.read_csv(path, **options))
    read = seconds(lambda: read_table(path))
    whole = seconds(lambda: prepare(path, Setup(target)))
    made = prepare(path, Setup(target))
    problem = build_problem(made.splits, task=made.task, n_classes=len(made.classes), ordered=False)
    profiles = seconds(
        lambda: [
            profile_column(made.frame[c.name].iloc[problem.rows], c.kind, problem, made.classes)
            for c in made.columns
        ],
        repeats=1,
    )
    return [
        name,
        "{:,} × {}".format(*made.frame.shape),
        f"{bare:.3f} s",
        f"{read:.3f} s ({read / bare:.2f}x)",
        f"{whole:.3f} s ({whole / bare:.2f}x)",
        f"{profiles:.2f} s",
        peak_megabytes("pandas", f"read_csv({str(path)!r}, **{options})"),
        peak_megabytes(read_table.__module__, f"read_table(pathlib.Path({str(path)!r}))"),
    ]


def measure_images(folder: Path, n: int) -> list[str]:
    rng, path = np.random.default_rng(0), folder / "images.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for i in range(n):
            image = Image.fromarray(rng.integers(0, 256, (30, 40, 3), np.uint8)).resize((640, 480))
            image.save(data := io.BytesIO(), "JPEG")
            archive.writestr(f"class {i % 2}/{i}.jpg", data.getvalue())
    took = seconds(lambda: prepare(path, Setup("y")), repeats=1)
    call = f"prepare(pathlib.Path({str(path)!r}), m.Setup('y'))"
    return [f"{n:,}", f"{took:.1f} s", peak_megabytes(prepare.__module__, call)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="a folder that holds tables/adult.csv")
    parser.add_argument("--large", action="store_true", help="add a million rows by 200 columns")
    parser.add_argument("--images", type=int, default=1000)
    args = parser.parse_args()
    real = [(n, args.data / "tables" / n, target) for n, target in TARGETS.items() if args.data]
    print(f"{os.cpu_count()} cores\n")
    with tempfile.TemporaryDirectory() as scratch:
        header = ["File", "Size", "read_csv", "read_table", "prepare", "All profiles"]
        print_table(
            [*header, "Peak MB, read_csv", "Peak MB, read_table"],
            (
                measure(*case)
                for cases in (real, files(Path(scratch), large=args.large))
                for case in cases
            ),
        )
        print_table(
            ["Images, 640 × 480", "prepare", "Peak MB"],
            [measure_images(Path(scratch), args.images)],
        )


if __name__ == "__main__":
    main()

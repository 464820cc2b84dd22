"""Reading a CSV file and making a project of it, beside a bare `pandas.read_csv`.

python -m benchmarks.reading [DATA_FOLDER] [--large] [--images N]
"""

import argparse
import io
import os
import subprocess
import sys
import tempfile
import time
import uuid
import zipfile
from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import django
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from django.core.management import call_command
from PIL import Image

from benchmarks.timing import print_table, seconds
from flockstep.tables.prepare import prepare
from flockstep.tables.reading import read_table
from flockstep.tables.schema import Setup
from tests.support.server import forget_deployment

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


def create(path: Path, target: str) -> None:
    """All of an import: reading, folds, profiles and storing. Django must be set up."""
    from flockstep_platform.projects.creation import create_project

    create_project(name=uuid.uuid4().hex, path=path, setup=Setup(target))


def peak_megabytes(code: str) -> str:
    """The peak memory of a fresh process that runs the code. Linux alone reports it."""
    status = Path("/proc/self/status")
    if not status.exists():
        return "?"
    code += f"; print(open('{status}').read())"
    report = subprocess.check_output([sys.executable, "-c", code], text=True)
    return f"{int(report.split('VmHWM:')[1].split()[0]) / 1024:,.0f}"


def creating(path: Path, target: str) -> str:
    module = "import benchmarks.reading as m; m.django.setup()"
    return f"{module}; m.create(m.Path({str(path)!r}), {target!r})"


def measure(name: str, path: Path, target: str) -> list[str]:
    with path.open() as file:
        separator = max("\t;,", key=file.readline().count)
    options = {"sep": separator, "decimal": "," if separator == ";" else "."}
    bare = seconds(lambda: pd.read_csv(path, **options))
    ours = [
        seconds(lambda: read_table(path)),
        seconds(lambda: prepare(path, Setup(target))),
        seconds(lambda: create(path, target)),
    ]
    return [
        name,
        "{:,} × {}".format(*read_table(path).shape),
        f"{bare:.3f} s",
        *(f"{took:.3f} s ({took / bare:.1f}x)" for took in ours),
        peak_megabytes(f"import pandas; pandas.read_csv({str(path)!r}, **{options})"),
        peak_megabytes(creating(path, target)),
    ]


def measure_images(folder: Path, n: int) -> list[str]:
    rng, path = np.random.default_rng(0), folder / "images.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for i in range(n):
            image = Image.fromarray(rng.integers(0, 256, (30, 40, 3), np.uint8))
            image.resize((640, 480), Image.Resampling.BILINEAR).save(data := io.BytesIO(), "JPEG")
            archive.writestr(f"class {i % 2}/{i}.jpg", data.getvalue())
    start = time.perf_counter()
    peak = peak_megabytes(creating(path, "y"))
    took = time.perf_counter() - start
    return [f"{n:,}", f"{path.stat().st_size / 1e6:,.0f} MB", f"{took:.1f} s", peak]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", type=Path, help="a folder that holds tables/adult.csv")
    parser.add_argument("--large", action="store_true", help="add a million rows by 200 columns")
    parser.add_argument("--images", type=int, nargs="*", default=[2000])
    args = parser.parse_args()
    real = [(n, args.data / "tables" / n, target) for n, target in TARGETS.items() if args.data]
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["FLOCKSTEP_HOME"] = f"{scratch}/home"
        os.environ["DJANGO_SETTINGS_MODULE"] = "flockstep_platform.settings"
        forget_deployment()
        django.setup()
        call_command("migrate", verbosity=0)
        header = ["File", "Size", "read_csv", "Reading", "With folds", "Whole import"]
        print_table(
            [*header, "Peak MB, read_csv", "Peak MB, import"],
            (measure(*case) for case in chain(real, files(Path(scratch), large=args.large))),
        )
        print_table(
            ["Images, 640 × 480", "ZIP", "Whole import, cold", "Peak MB"],
            (measure_images(Path(scratch), n) for n in args.images),
        )


if __name__ == "__main__":
    main()

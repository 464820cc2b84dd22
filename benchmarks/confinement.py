"""What confinement and the checks cost: python -m benchmarks.confinement [--rows N ...]"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

from benchmarks.timing import print_table, seconds
from flockstep.checks import confined
from flockstep.checks.limits import Limits
from flockstep.checks.run import check_feature
from flockstep.tables.problem import Problem, build_problem
from flockstep.tables.schema import Task
from flockstep_features.sandbox.pool import with_child

IMPORTS = "from flockstep import Feature\nfrom flockstep.eng.external import *\n"
FEATURES = {
    "A ratio of two columns": '["x0", "x1"], lambda t: t["x0"] / t["x1"]',
    "Impute, then scale": '"x2", [SimpleImputer(), StandardScaler()]',
    "One-hot, 20 categories": '"kind", OneHotEncoder()',
    "Target encoding (15 fits)": '"kind", TargetEncoder(target_type="continuous")',
}


def cold_python() -> None:
    subprocess.run([sys.executable, "-c", "import pandas, sklearn.preprocessing"], check=True)


def confined_run() -> None:
    """Fork, confine, load a feature file, reply and kill."""
    source = f'{IMPORTS}feature = Feature("x0", None)'
    with_child(source, Limits(), lambda child: confined.describe(child, source))


def overhead() -> Iterator[list[str]]:
    cold = seconds(cold_python)
    start = time.perf_counter()
    confined_run()
    timings = {
        "Cold Python with pandas and scikit-learn": cold,
        "Starting and proving the fork server, once": time.perf_counter() - start,
        "A confined run, back to back": seconds(confined_run, repeats=51),
    }
    for what, taken in timings.items():
        yield [what, f"{taken * 1000:,.0f} ms", f"{taken / cold:.1%}"]


def make_problem(rows: int) -> tuple[pd.DataFrame, Problem]:
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.uniform(1, 2, (rows, 49))).add_prefix("x")
    table["x2"] = table["x2"].mask(rng.random(rows) < 0.1)
    table["kind"] = rng.choice([f"kind {i}" for i in range(20)], rows)
    position = np.arange(rows)
    splits = pd.DataFrame(
        {"y": rng.normal(size=rows), "part": position % 5, "unit": position, "order": position}
    )
    return table, build_problem(splits, task=Task.NUMERIC, n_classes=0, ordered=False)


def check(arguments: str, table: pd.DataFrame, problem: Problem) -> None:
    source = f"{IMPORTS}feature = Feature({arguments})"
    checked = check_feature(source, table=table, problem=problem, forbidden={}, runner=with_child)
    assert checked.failure is None, checked.failure


def checks(sizes: list[int]) -> Iterator[list[str]]:
    problems = [make_problem(rows) for rows in sizes]
    for name, arguments in FEATURES.items():
        times = (seconds(partial(check, arguments, *problem), repeats=5) for problem in problems)
        yield [name, *(f"{taken * 1000:,.0f} ms" for taken in times)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, nargs="+", default=[3_000, 30_000, 300_000])
    sizes = parser.parse_args().rows
    with tempfile.TemporaryDirectory() as home:
        os.environ["FLOCKSTEP_HOME"] = home
        print_table(["", "Time", "Of a cold start"], overhead())
        print_table(["Run and check", *(f"{rows:,} rows" for rows in sizes)], checks(sizes))


if __name__ == "__main__":
    main()

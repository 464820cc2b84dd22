"""How close the quick gains come to refits, and how often noise passes the noise floor.

    python -m benchmarks.gain [DATA_FOLDER]

With a folder, the gains are checked on its public tables (at most 6,000 rows of each), and
otherwise on the tables that scikit-learn ships. The 12 most important features of each are
refitted. The floors are checked on simulated tables.
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd
from sklearn import datasets

from benchmarks.timing import print_table
from flockstep.measures.results import LABELS, MEASURES
from flockstep.measures.scoring import Scorer
from flockstep.model.design import build_design
from flockstep.model.quick import fit_design
from flockstep.stats.estimates import Z_95
from flockstep.tables.schema import Task
from tests.library.problems import columns_of, measure, problem_of, target_from

PUBLIC = [
    ("adult.csv", "income", Task.BINARY, []),
    ("titanic.csv", "Survived", Task.BINARY, ["Name"]),
    ("pima.csv", "outcome", Task.BINARY, []),
    ("zoo.csv", "type", Task.MULTICLASS, ["animal_name"]),
    ("california.csv", "median_house_value", Task.NUMERIC, []),
    ("bike.csv", "cnt", Task.NUMERIC, ["casual", "registered", "instant", "dteday"]),
    ("ames.tsv", "SalePrice", Task.NUMERIC, ["Order", "PID"]),
]
SHIPPED = {"breast_cancer": Task.BINARY, "wine": Task.MULTICLASS, "diabetes": Task.NUMERIC}


def tables(data):
    if data is None:
        for name, task in SHIPPED.items():
            yield name, getattr(datasets, f"load_{name}")(as_frame=True).frame, "target", task
        return
    for name, target, task, unused in PUBLIC:
        table = pd.read_csv(data / "tables" / name, sep="\t" if name.endswith("tsv") else ",")
        table = table.drop(columns=unused).sample(frac=1, random_state=0, ignore_index=True)
        yield Path(name).stem.title(), table.iloc[:6000], target, task


def closeness(name, table, target, task):
    problem = problem_of(table[target].to_numpy(), task)
    features = [columns_of(table[[column]]) for column in table if column != target]
    scorer = Scorer(problem, features)
    measured = scorer.measure_accepted()
    rows = []
    for i in np.argsort([-one.permutation.value for one in measured.features])[:12]:
        without = fit_design(problem, build_design(len(table), features[:i] + features[i + 1 :]))
        true = scorer.yardstick.compare(before=without.scores, after=measured.scores)
        one = measured.features[i]
        margin = Z_95 * np.hypot(true.error, one.gain.error)
        rows.append((true.value, one.gain.value, margin))
    true, quick, margin = np.array(rows).T
    gap = np.abs(quick - true)
    within = f"{(gap <= margin).sum()} of {len(gap)}"
    return (
        name,
        f"{true.max():.1%}",
        f"{100 * np.median(gap):.2f}",
        f"{100 * gap.max():.1f}",
        within,
    )


def noise_passing(n_rows, n_useful, trials):
    passed = []
    for seed in range(trials):
        rng = np.random.default_rng(seed)
        task, x = list(Task)[seed % 3], rng.normal(size=(n_useful + 2, n_rows))
        y = target_from(rng.normal(size=n_useful) @ x[2:] / n_useful**0.5, task, rng)
        found, floors = measure(problem_of(y, task), **{f"x{i}": v for i, v in enumerate(x)})
        for noise in (found["x0"], found["x1"]):
            passed.append([getattr(noise, name).clears(getattr(floors, name)) for name in MEASURES])
    return f"{n_rows:,}", n_useful, len(passed), *np.sum(passed, axis=0)


def main():
    data = Path(sys.argv[1]) if len(sys.argv) > 1 else None
    header = ["Table", "Largest gain", "Median gap", "Largest gap", "Agree"]
    print_table(header, (closeness(*table) for table in tables(data)))
    cases = (200, 3, 60), (1000, 2, 45), (1000, 15, 30), (5000, 5, 15)
    print_table(
        ["Rows", "Useful columns", "Noise columns", *LABELS.values()],
        (noise_passing(*case) for case in cases),
    )


if __name__ == "__main__":
    main()

"""`flockstep leaderboard --refresh` against the notebook that a user would write.

    python -m benchmarks.refresh [DATA_FOLDER] [--rows 3000 30000 300000] [--memory]

The notebook fits one model, then calls `mutual_info_classif`, `permutation_importance` and
`shap.TreeExplainer` on the table. Flockstep fits and scores five folds. Both are timed twice:
in this process with everything imported, and cold, as a new process. `--memory` runs only the
command, at a million rows unless `--rows` is given, and reports its peak memory.
"""

import os
import subprocess
import sys
import time
import warnings
from argparse import ArgumentParser
from contextlib import redirect_stdout
from io import StringIO

from benchmarks.timing import print_table, seconds
from benchmarks.wide_projects import temporary_site
from benchmarks.wide_tables import parse_arguments, wide_table

NOTEBOOK = """
import lightgbm, pandas, shap
from sklearn.feature_selection import mutual_info_classif
from sklearn.inspection import permutation_importance

X = pandas.read_parquet(path)
y = X.pop("target")
text = X.select_dtypes(exclude="number").columns
X = X.assign(**{name: pandas.factorize(X[name])[0] for name in text})
model = lightgbm.LGBMClassifier(max_depth=6, verbose=-1).fit(X, y, categorical_feature=list(text))
mutual_info_classif(X, y, discrete_features=X.columns.isin(text))
permutation_importance(model, X, y, scoring="neg_log_loss", n_repeats=5)
shap.TreeExplainer(model).shap_values(X)
"""


def run(*arguments):
    """Run Python as a new process, and return its peak memory in GB."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([sys.executable, *map(str, arguments)], **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, arguments
    return usage.ru_maxrss / (1e9 if sys.platform == "darwin" else 1e6)


def flockstep(*arguments):
    return run("-m", "flockstep_platform", *arguments)


def create(n_rows, data, home):
    path = home / f"{n_rows}.parquet"
    wide_table(n_rows, data).to_parquet(path)
    flockstep("create", f"rows-{n_rows}", path, "--target", "target")
    return f"rows-{n_rows}", path


def compare(n_rows, data, home):
    from django.core.management import call_command

    project, path = create(n_rows, data, home)
    script = f"path = {str(path)!r}\n{NOTEBOOK}"

    def refresh_here():
        call_command("leaderboard", project, refresh=True, stdout=StringIO(), stderr=StringIO())

    def notebook_here():
        with redirect_stdout(StringIO()):
            exec(script, {})

    refresh_here()
    sides = {
        "in one process": (notebook_here, refresh_here),
        "cold": (lambda: run("-c", script), lambda: flockstep("leaderboard", project, "--refresh")),
    }
    for how, (notebook, command) in sides.items():
        theirs, ours = seconds(notebook, repeats=1), seconds(command)
        yield f"{n_rows:,}", how, f"{theirs:.1f} s", f"{ours:.2f} s", f"{theirs / ours:.1f}x"


def peak_memory(n_rows, data, home):
    project, _ = create(n_rows, data, home)
    start = time.perf_counter()
    peak = flockstep("leaderboard", project, "--refresh")
    return f"{n_rows:,}", f"{time.perf_counter() - start:.0f} s", f"{peak:.2f} GB"


def main():
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--memory", action="store_true")
    arguments = parse_arguments(parser)
    warnings.simplefilter("ignore")
    with temporary_site() as site:
        if arguments.memory:
            sizes = arguments.rows if "--rows" in sys.argv else [1_000_000]
            rows = (peak_memory(n_rows, arguments.data, site.home) for n_rows in sizes)
            return print_table(["Rows", "Time", "Peak memory"], rows)
        exec(NOTEBOOK.split("\n\n")[0], {})  # its imports
        rows = (row for n in arguments.rows for row in compare(n, arguments.data, site.home))
        return print_table(["Rows", "Run", "Notebook", "Flockstep", "Ratio"], rows)


if __name__ == "__main__":
    main()

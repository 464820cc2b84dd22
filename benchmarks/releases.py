"""`flockstep predict`, cold, beside a saved scikit-learn pipeline with LightGBM.

python -m benchmarks.releases [--rows N]
"""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import print_table, seconds

TRAINING_ROWS = 20_000
FLOCKSTEP = [sys.executable, "-m", "flockstep_platform"]
FEATURE = """
from flockstep import Feature
feature = Feature(["x0", "x1"], lambda t: t["x0"] * t["x1"], name="Product")
"""
PEER = """
import sys, joblib, numpy as np, pandas as pd
rows = pd.read_csv(sys.argv[2])
rows["product"] = rows["x0"] * rows["x1"]
if sys.argv[1] == "fit":
    from lightgbm import LGBMClassifier
    from sklearn.compose import make_column_transformer
    from sklearn.pipeline import make_pipeline
    from sklearn.preprocessing import OrdinalEncoder
    codes = OrdinalEncoder(handle_unknown="use_encoded_value", unknown_value=-1)
    columns = make_column_transformer((codes, ["town"]), remainder="passthrough")
    trees = LGBMClassifier(
        n_estimators=int(sys.argv[3]), learning_rate=0.07, num_leaves=int(sys.argv[4]), max_depth=8,
        verbosity=-1,
    )
    model = make_pipeline(columns, trees)
    y = rows.pop("y")
    sys.exit(not joblib.dump(model.fit(rows, y), "peer.joblib"))
model, rows = joblib.load("peer.joblib"), rows.drop(columns="y")
chances = model.predict_proba(rows)
out = pd.DataFrame(chances).assign(prediction=model.classes_[chances.argmax(axis=1)])
if sys.argv[1] == "reasons":
    import shap
    values = shap.TreeExplainer(model[-1]).shap_values(model[0].transform(rows))
    for rank, top in enumerate(np.argsort(-np.abs(values), axis=1)[:, :3].T):
        out[f"reason_{rank}"] = model[0].get_feature_names_out()[top]
out.to_csv(sys.stdout, index=False)
"""


def table(rows: int, seed: int) -> pd.DataFrame:
    rng = np.random.default_rng(seed)
    x, town = rng.normal(size=(rows, 12)).round(3), rng.integers(0, 30, rows)
    signal = 2 * x[:, 0] * x[:, 1] + x[:, 2:8].sum(axis=1) / 2 + town % 3 - 1
    return (
        pd.DataFrame(x)
        .add_prefix("x")
        .assign(town=[f"town {n}" for n in town], y=(signal > rng.logistic(size=rows)) * 1)
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", nargs="?", help="not read: every input is generated")
    parser.add_argument("--rows", type=int, default=20_000, help="of the larger file")
    most = parser.parse_args().rows
    sizes = (1, 1, most, most // 20 or 1)  # the peer takes minutes over the reasons of them all
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        environment = os.environ | {"FLOCKSTEP_HOME": str(folder / "home")}

        def run(*command: object) -> bytes:
            return subprocess.check_output(list(map(str, command)), cwd=folder, env=environment)

        table(TRAINING_ROWS, seed=0).to_csv(folder / "old.csv", index=False)
        for rows in sizes:
            table(rows, seed=1).to_csv(folder / f"{rows}.csv", index=False)
        (folder / "product.py").write_text(FEATURE)
        peer = [sys.executable, "-Wignore", "-c", PEER]
        run(*FLOCKSTEP, "create", "bench", "old.csv", "--target", "y")
        run(*FLOCKSTEP, "release", "bench", "--out", "columns")
        run(*FLOCKSTEP, "submit", "bench", "product.py")
        run(*FLOCKSTEP, "release", "bench", "--out", "code")
        leaves = re.findall(r"\nnum_leaves=(\d+)", (folder / "code" / "model.txt").read_text())
        print(
            f"{len(leaves):,} trees of {(mean := round(np.mean(list(map(int, leaves)))))} leaves\n"
        )
        run(*peer, "fit", "old.csv", len(leaves), mean)

        def line(rows: int, reasons: int) -> list[object]:
            theirs = seconds(lambda: run(*peer, "reasons" if reasons else "predict", f"{rows}.csv"))

            def ours(*release: str) -> str:
                command = [*FLOCKSTEP, "predict", *release, f"{rows}.csv", "--reasons", reasons]
                took = seconds(lambda: run(*command))
                return f"{took:.2f} s ({theirs / took:.1f}x)"

            ways = ours("columns"), ours("code"), ours("--unconfined", "code")
            return [f"{rows:,}", reasons, f"{theirs:.2f} s", *ways]

        ways = ["Columns only", "With a confined feature", "With it unconfined"]
        print_table(
            ["Rows", "Reasons", "Pipeline and shap", *ways],
            (line(rows, reasons) for rows, reasons in zip(sizes, (0, 3, 0, 3), strict=True)),
        )


if __name__ == "__main__":
    main()

"""`flockstep predict`, cold, beside a saved scikit-learn pipeline with LightGBM.

python -m benchmarks.releases [--rows N]
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.timing import print_table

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
    model = make_pipeline(columns, LGBMClassifier(max_depth=6, verbosity=-1))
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
    parser.add_argument("--rows", type=int, default=30_000, help="of the larger file")
    sizes = (1, parser.parse_args().rows)
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        environment = os.environ | {"FLOCKSTEP_HOME": str(folder / "home")}

        def timed(*command: str) -> str:
            start = time.perf_counter()
            subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
            return f"{time.perf_counter() - start:.1f} s"

        table(TRAINING_ROWS, seed=0).to_csv(folder / "old.csv", index=False)
        for rows in sizes:
            table(rows, seed=1).to_csv(folder / f"{rows}.csv", index=False)
        (folder / "product.py").write_text(FEATURE)
        peer = [sys.executable, "-c", PEER]
        timed(*peer, "fit", "old.csv")
        timed(*FLOCKSTEP, "create", "bench", "old.csv", "--target", "y")
        timed(*FLOCKSTEP, "release", "bench", "--out", "columns")
        timed(*FLOCKSTEP, "submit", "bench", "product.py")
        making = timed(*FLOCKSTEP, "release", "bench", "--out", "code")
        print(f"Making a release of {TRAINING_ROWS:,} rows and 14 features: {making}\n")
        print_table(
            ["Rows", "Reasons", "Columns only", "With a confined feature", "Pipeline and shap"],
            (
                [
                    f"{rows:,}",
                    reasons,
                    *(
                        timed(*FLOCKSTEP, "predict", out, f"{rows}.csv", "--reasons", str(reasons))
                        for out in ("columns", "code")
                    ),
                    timed(*peer, "reasons" if reasons else "predict", f"{rows}.csv"),
                ]
                for rows in sizes
                for reasons in (0, 3)
            ),
        )


if __name__ == "__main__":
    main()

"""AutoGluon's tree models on one core, as a script that is called like stopped_lightgbm.py.

It has no time limit: AutoGluon's limit is in wall time, so a busy machine would weaken it.
"""

import sys

import pandas as pd
from autogluon.tabular import TabularPredictor

MODELS = {
    "GBM": [{"extra_trees": True, "ag_args": {"name_suffix": "XT"}}, {}],
    "CAT": {},
    "XGB": {},
    "RF": {"n_estimators": 100},
    "XT": {"n_estimators": 100},
}


def predict(train: pd.DataFrame, new: pd.DataFrame, *, classes: bool) -> pd.DataFrame:
    target = train.columns[-1]
    kind = "binary" if train[target].nunique() == 2 else "multiclass"
    model = TabularPredictor(
        target,
        problem_type=kind if classes else "regression",
        eval_metric="log_loss" if classes else "root_mean_squared_error",
        path="autogluon-models",
    )
    # By default a model that fails is skipped, which would quietly weaken the peer.
    model.fit(
        train, presets="medium", hyperparameters=MODELS, num_cpus=1, raise_on_model_failure=True
    )
    if classes:
        return model.predict_proba(new).add_prefix("probability_")
    return model.predict(new).to_frame("prediction")


if __name__ == "__main__":
    train, new = pd.read_csv("train.csv"), pd.read_csv("new.csv")
    predict(train, new, classes=sys.argv[1] == "classes").to_csv("predictions.csv", index=False)

"""LightGBM with early stopping, as a script: train.csv and new.csv in, predictions.csv out.

The files are in the working folder, and the target is the last column of train.csv. The one
argument is `numbers` or `classes`.
"""

import sys

import lightgbm
import pandas as pd
from sklearn.model_selection import train_test_split

DATE = r"\d{4}-\d\d-\d\d([ T][\d:]+)?|\d\d/\d\d/\d{4}"


def encode(column: pd.Series) -> pd.Series:
    """Dates become seconds, and other text becomes categories."""
    if pd.api.types.is_numeric_dtype(column):
        return column.astype(float)
    if column.dropna().astype(str).str.fullmatch(DATE).all():
        return (pd.to_datetime(column) - pd.Timestamp(0)).dt.total_seconds()
    return column.astype("category")


def read() -> tuple[pd.DataFrame, pd.Series, pd.DataFrame]:
    """The training rows, their target and the new rows."""
    train, new = pd.read_csv("train.csv"), pd.read_csv("new.csv")
    target = train.pop(train.columns[-1])
    both = pd.concat([train, new], ignore_index=True)
    # LightGBM and OpenFE refuse or misread punctuation in a column's name.
    both = pd.DataFrame({f"x{i}": encode(both[name]) for i, name in enumerate(both)})
    return both.iloc[: len(train)], target, both.iloc[len(train) :]


def predict(
    train: pd.DataFrame, target: pd.Series, new: pd.DataFrame, *, classes: bool
) -> pd.DataFrame:
    x, stop_x, y, stop_y = train_test_split(
        train, target, test_size=0.2, random_state=0, stratify=target if classes else None
    )
    kind = lightgbm.LGBMClassifier if classes else lightgbm.LGBMRegressor
    model = kind(learning_rate=0.05, n_estimators=3000, n_jobs=1, random_state=0, verbose=-1)
    stop = lightgbm.early_stopping(50, verbose=False)
    model.fit(x, y, eval_set=[(stop_x, stop_y)], callbacks=[stop])
    if not classes:
        return pd.DataFrame({"prediction": model.predict(new)})
    return pd.DataFrame(model.predict_proba(new), columns=model.classes_).add_prefix("probability_")


if __name__ == "__main__":
    predict(*read(), classes=sys.argv[1] == "classes").to_csv("predictions.csv", index=False)

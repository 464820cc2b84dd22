"""The tables, their split, and the loss on the rows that no contender sees."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

SEED = 0


@dataclass(frozen=True)
class Public:
    file: str
    target: str
    unused: tuple[str, ...] = ()
    logged: bool = False
    most_rows: int | None = None


PUBLIC = {
    "california": Public("tables/california.csv", "median_house_value"),
    "adult": Public("tables/adult.csv", "income", most_rows=16_000),
    "ames": Public("tables/ames.tsv", "SalePrice", ("Order", "PID"), logged=True),
    "diamonds": Public("tables/diamonds.csv", "price", logged=True, most_rows=16_000),
    "king_county": Public("tables/king_county.csv", "price", logged=True),
    "salaries": Public("tables/salaries.csv", "current_annual_salary"),
    "credit": Public("tables/credit.csv", "default", ("ID",), most_rows=16_000),
    "reviews": Public(
        "crowd/reviews.csv",
        "sentiment",
        ("item", "cuisine", "price_tier", "region", "dining_style"),
    ),
}


@dataclass(frozen=True)
class Table:
    name: str
    rows: pd.DataFrame  # shuffled, with the target last

    @property
    def target(self) -> str:
        return str(self.rows.columns[-1])

    @property
    def has_classes(self) -> bool:
        target = self.rows[self.target]
        return not pd.api.types.is_numeric_dtype(target) or target.nunique() == 2

    @property
    def n_training(self) -> int:
        return len(self.rows) * 3 // 4

    @property
    def fingerprint(self) -> str:
        return hashlib.sha256(self.rows.to_csv(index=False).encode()).hexdigest()[:12]

    def write(self, folder: Path) -> None:
        """Three quarters go to train.csv, and the rest to new.csv without their target."""
        self.rows.iloc[: self.n_training].to_csv(folder / "train.csv", index=False)
        self.rows.iloc[self.n_training :, :-1].to_csv(folder / "new.csv", index=False)

    def loss(self, predictions: pd.DataFrame) -> float:
        """Squared error of `prediction`, or log loss of the `probability_CLASS` columns."""
        truth = self.rows[self.target].iloc[self.n_training :]
        if len(predictions) != len(truth):
            raise ValueError(f"There are {len(predictions)} predictions for {len(truth)} rows.")
        if not self.has_classes:
            return float(np.mean((predictions["prediction"].to_numpy() - truth.to_numpy()) ** 2))
        given = [predictions[f"probability_{label}"].iloc[i] for i, label in enumerate(truth)]
        return float(-np.mean(np.log(np.maximum(given, 1e-15))))


def public_table(data: Path, name: str) -> Table:
    recipe = PUBLIC[name]
    rows = pd.read_csv(data / recipe.file, sep="\t" if recipe.file.endswith(".tsv") else ",")
    target = rows.pop(recipe.target)
    rows[recipe.target] = np.log(target) if recipe.logged else target
    return Table(name, _shuffle(rows.drop(columns=list(recipe.unused))).iloc[: recipe.most_rows])


def own_table(path: Path) -> Table:
    """A CSV file whose last column is the target."""
    return Table(path.stem, _shuffle(pd.read_csv(path)))


def _shuffle(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.sample(frac=1, random_state=SEED, ignore_index=True)

"""Made-up tables of any size, whose useful columns are known."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from flockstep.tables.schema import Task

SIGNALS = 12
SHAPES = (
    lambda x, other: x,
    lambda x, other: np.abs(x),
    lambda x, other: x > 0.8,
    lambda x, other: np.sin(2 * x),
    lambda x, other: x * other,
    lambda x, other: x * (other > 0),
)


@dataclass(frozen=True)
class Table:
    name: str
    columns: pd.DataFrame
    y: np.ndarray  # numbers, or class codes
    task: Task
    may_matter: tuple[str, ...]  # the other columns are known to have no effect

    def shuffled(self, seed: int) -> "Table":
        order = np.random.default_rng(seed).permutation(len(self.y))
        return replace(
            self, columns=self.columns.iloc[order].reset_index(drop=True), y=self.y[order]
        )

    def head(self, rows: int) -> "Table":
        return replace(self, columns=self.columns[:rows], y=self.y[:rows])


def made_up(task: Task, rows: int, *, seed: int, width: int = 50) -> Table:
    """Correlated columns, some skewed, categorical or patchy. The first twelve have effects
    (straight, bent, stepped or interacting) whose sizes run from strong to barely there."""
    rng = np.random.default_rng(seed)
    loadings = rng.normal(0, 0.35, (5, width))
    latent = rng.normal(size=(rows, 5)) @ loadings + rng.normal(size=(rows, width))
    latent /= latent.std(axis=0)
    outputs = 4 if task is Task.MULTICLASS else 1
    score = np.zeros((rows, outputs))
    columns = {}
    for j, x in enumerate(latent.T):
        effect = SHAPES[rng.integers(len(SHAPES))](x, latent[:, 0])
        form = rng.choice(["plain", "plain", "skewed", "category", "patchy"])
        if form == "category":
            levels = int(rng.choice([3, 8, 25]))
            codes = pd.qcut(x, levels, labels=False)
            effect = rng.normal(size=levels)[codes]
            columns[f"x{j}"] = pd.Series(codes).map("c{}".format)
        elif form == "patchy":
            columns[f"x{j}"] = np.where(rng.random(rows) < 0.3, np.nan, x)
        else:
            columns[f"x{j}"] = np.exp(x) if form == "skewed" else x
        if j < SIGNALS:
            direction = rng.normal(size=outputs) if outputs > 1 else 1
            score += np.outer((effect - effect.mean()) / effect.std(), 0.9 * 0.82**j * direction)
    if task is Task.NUMERIC:
        y = score[:, 0] + rng.standard_t(5, rows)
    elif task is Task.BINARY:
        y = (1.5 * score[:, 0] + rng.logistic(size=rows) > 0.8).astype(int)
    else:
        y = (1.3 * score + rng.gumbel(size=score.shape)).argmax(axis=1)
    return Table(f"made-up {task}", pd.DataFrame(columns), y, task, tuple(columns)[:SIGNALS])

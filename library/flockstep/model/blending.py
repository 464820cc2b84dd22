"""Weight several models by their held-out loss, and merge them into one LightGBM model."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flockstep.model.boosting import FoldModel
from flockstep.model.design import Floats
from flockstep.stats.losses import row_losses
from flockstep.tables.schema import Task

VOTES = 6
END = "end of trees\n"


def blend_weights(task: Task, y: NDArray[Any], scores: Sequence[Floats]) -> Floats:
    """Each vote in turn goes to the model that most improves the mean of those voted for so far.

    This is greedy ensemble selection. With so few votes, the weights can't overfit the held-out
    rows, and a model that adds little gets none.
    """
    votes, total = np.zeros(len(scores)), np.zeros_like(scores[0])
    for count in range(1, VOTES + 1):
        best = int(np.argmin([row_losses(task, y, (total + one) / count).sum() for one in scores]))
        votes[best] += 1
        total += scores[best]
    return votes / VOTES


def blended(models: Sequence[FoldModel], weights: Sequence[float]) -> FoldModel:
    """The models read the same columns, and the weights add up to 1."""
    trees = [
        tree
        for model, weight in zip(models, weights, strict=True)
        for tree in re.split(r"\nTree=\d+\n", _scaled(model.text.partition(END)[0], weight))[1:]
    ]
    numbered = [f"Tree={number}\n{tree.rstrip()}\n\n\n" for number, tree in enumerate(trees)]
    first = models[0].text
    head = first[: first.index("tree_sizes=")]
    sizes = " ".join(str(len(tree)) for tree in numbered)
    settings = first[first.index("\nparameters:") :]
    base = np.average([model.base for model in models], axis=0, weights=weights)
    return FoldModel(f"{head}tree_sizes={sizes}\n\n{''.join(numbered)}{END}{settings}", base)


def _scaled(text: str, weight: float) -> str:
    def line(found: re.Match[str]) -> str:
        return found[1] + " ".join(f"{float(value) * weight:.12g}" for value in found[2].split())

    return re.sub(r"(\n(?:leaf_value|internal_value|shrinkage)=)(.*)", line, text)

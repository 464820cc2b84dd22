"""Find how a feature's outputs depend on its inputs, and what an unseen category gives."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from flockstep.errors import FeatureError
from flockstep.release.encoding import Floats, enough_to_learn
from flockstep.release.manifest import Dependence
from flockstep.release.unknowns import matching

SAMPLE = 300
MOST_CELLS = 2_000_000
MADE_UP = "a category that no row has"

Encoder = Callable[[pd.DataFrame], Floats]  # rows of the feature's inputs -> (rows, outputs)


def find_dependences(inputs: pd.DataFrame, values: Floats, encoded: Encoder) -> list[Dependence]:
    """`values` are what `encoded` gives for `inputs`, the development rows."""
    moved = _moved_by(inputs, values.shape[1], encoded)
    names = [name for name in inputs.columns if moved[name]]
    found = []
    texts = [name for name in names if inputs[name].dtype == "str"]
    for_made_up = _for_made_up(inputs, texts, encoded)
    for name in names:
        outputs, unseen = moved[name], None
        if name in for_made_up and not np.isnan(given := for_made_up[name][outputs]).any():
            learned = enough_to_learn(matching(values[:, outputs], given.tolist()))
            unseen = None if learned else given.tolist()
        found.append(Dependence(name, outputs, enough_to_learn(inputs[name].isna()), unseen))
    return found


def _moved_by(inputs: pd.DataFrame, n_outputs: int, encoded: Encoder) -> dict[str, list[int]]:
    """For each input, the outputs that change when rows swap their values of it."""
    n_inputs = inputs.shape[1]
    every = {name: list(range(n_outputs)) for name in inputs.columns}
    if min(n_inputs, n_outputs) == 1:
        return every
    size = np.clip(MOST_CELLS // (n_inputs * max(n_inputs, n_outputs)), 2, SAMPLE)
    sample = inputs.sample(min(size, len(inputs)), random_state=0).reset_index(drop=True)
    others = sample.iloc[np.roll(np.arange(len(sample)), 1)].reset_index(drop=True)
    copies = [sample, *(sample.assign(**{name: others[name]}) for name in inputs.columns)]
    try:
        blocks = encoded(pd.concat(copies, ignore_index=True)).reshape(-1, len(sample), n_outputs)
    except FeatureError:  # it fails on rows with swapped values
        return every
    same = np.isclose(blocks[1:], blocks[0], rtol=1e-9, atol=1e-12, equal_nan=True).all(axis=1)
    return {
        name: np.flatnonzero(~row).tolist() for name, row in zip(inputs.columns, same, strict=True)
    }


def _for_made_up(inputs: pd.DataFrame, texts: list[str], encoded: Encoder) -> dict[str, Floats]:
    """The outputs for an unseen category in each of the `texts` columns (all 0, if one-hot)."""
    if not texts:
        return {}
    rows = [inputs[:1].assign(**{name: MADE_UP}) for name in texts]
    try:
        return dict(zip(texts, encoded(pd.concat(rows, ignore_index=True)), strict=True))
    except FeatureError:  # new rows with such a value will be refused, with the feature's message
        return {}

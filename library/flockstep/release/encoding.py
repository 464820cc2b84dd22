"""Encode values as the model's inputs, and turn its raw scores into probabilities."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.plain import as_numbers
from flockstep.release.manifest import Output

Floats = NDArray[np.float64]

MAX_CATEGORIES = 4095
MIN_CATEGORY_ROWS = 2
ENOUGH_ROWS = 10


def learn_codes(series: "pd.Series[Any]", copies: int = 1) -> tuple[Floats, "pd.Index[Any]"]:
    """Each value's code, and the categories that have one of their own, commonest first.

    Categories too rare to learn from share the next code. `series` holds each row `copies` times.
    """
    codes, categories = pd.factorize(series)
    counts = np.bincount(codes + 1, minlength=len(categories) + 1)[1:]
    n_kept = min(int(np.count_nonzero(counts >= MIN_CATEGORY_ROWS * copies)), MAX_CATEGORIES)
    order = np.argsort(-counts, kind="stable")
    recode = np.full(len(categories) + 1, np.nan)  # a missing value's -1 picks the last entry
    recode[order] = np.minimum(np.arange(len(categories)), n_kept)
    return recode[codes], pd.Index(categories)[order[:n_kept]]


def learn_outputs(frame: pd.DataFrame) -> list[Output]:
    outputs = []
    for name, values in frame.items():
        categories, rare = None, False
        if (encoded := as_numbers(values)) is None:
            encoded, kept = learn_codes(values)
            categories, rare = list(kept), enough_to_learn(encoded == len(kept))
        outputs.append(Output(str(name), categories, enough_to_learn(np.isnan(encoded)), rare))
    return outputs


def enough_to_learn(chosen: "NDArray[np.bool_] | pd.Series[bool]") -> bool:
    """Whether enough rows are chosen to learn from: ten, or a tenth of a small table."""
    return bool(chosen.sum() >= min(ENOUGH_ROWS, len(chosen) / 10))


def encode(frame: pd.DataFrame, outputs: Sequence[Output]) -> Floats:
    """The encoded matrix, (rows, outputs). An unseen category gets the rare categories' code."""
    matrix = np.empty((len(frame), len(outputs)), order="F")
    for j, output in enumerate(outputs):
        values = frame[output.name]
        if output.categories is None:
            numbers = as_numbers(values)
            matrix[:, j] = pd.to_numeric(values, errors="coerce") if numbers is None else numbers
        else:
            codes, seen = pd.factorize(values)
            spelled = pd.Index(as_text(pd.Series(seen)))
            known = pd.Index(output.categories, dtype="str").get_indexer(spelled)
            recode = np.append(np.where(known < 0, len(output.categories), known), np.nan)
            matrix[:, j] = recode[codes]
    return matrix


def as_text(series: "pd.Series[Any]") -> "pd.Series[str]":
    """The values as text. 1.0 is written "1", since a missing value turns integers into floats."""
    text = series.astype("str")
    return text.str.removesuffix(".0") if series.dtype.kind == "f" else text


def chances(scores: Floats) -> Floats:
    """From one column of log-odds, the positive class's probability; from logits, each class's."""
    if scores.shape[1] == 1:
        return 0.5 + 0.5 * np.tanh(scores / 2)
    odds: Floats = np.exp(scores - scores.max(axis=1, keepdims=True))
    odds /= odds.sum(axis=1, keepdims=True)
    return odds

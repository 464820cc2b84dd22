"""Find the values in new rows that the model can't interpret.

A missing value or a rare category means something to a model only if training had enough of them.
Otherwise the value is *unknown*, and so is any feature output that depends on it.
"""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace

import numpy as np
import pandas as pd

from flockstep.release.encoding import Floats, encode
from flockstep.release.manifest import Dependence, Input, Output, Part
from flockstep.release.trees import NAN_IS_MISSING, UNKNOWN, Flags


def computed(
    part: Part, rows: pd.DataFrame, compute: Callable[[pd.DataFrame], pd.DataFrame]
) -> pd.DataFrame:
    """A feature's columns. Its code isn't run on rows in which all of them would be unknown."""
    wanted = np.flatnonzero(~_from_gaps(part, rows).all(axis=1))
    if len(wanted) == len(rows):
        return compute(rows)
    if not len(wanted):
        return pd.DataFrame(np.nan, range(len(rows)), [output.name for output in part.outputs])
    return compute(rows.iloc[wanted]).set_axis(wanted).reindex(range(len(rows)))


def feature_block(part: Part, rows: pd.DataFrame, values: pd.DataFrame) -> Floats:
    """Encode the `values` that a feature gave for these input `rows`, marking unknown ones."""
    block = encode(values, part.outputs)
    unknown = _from_gaps(part, rows)
    for on in part.dependences or ():
        if on.unseen is not None:
            unknown[:, on.outputs] |= matching(block[:, on.outputs], on.unseen)[:, None]
    block[unknown] = UNKNOWN
    return marked(block, part.outputs)


def marked(block: Floats, outputs: Sequence[Output]) -> Floats:
    """Mark the unknown values in an encoded block, in place."""
    for values, output in zip(block.T, outputs, strict=True):
        if not output.learned_gaps:
            values[np.isnan(values)] = UNKNOWN
        if output.categories is not None and not output.learned_rare:
            values[values == len(output.categories)] = UNKNOWN
    return block


def matching(block: Floats, values: Sequence[float]) -> Flags:
    """The rows that hold just these values."""
    return np.asarray(np.isclose(block, values, rtol=1e-9, atol=0).all(axis=1))


def outputs_from_trees(outputs: Sequence[Output], text: str) -> list[Output]:
    """Infer `learned_gaps` and `learned_rare` from the trees, for an older release."""
    columns, rules = (
        map(int, " ".join(re.findall(f"\n{key}=(.*)", text)).split())
        for key in ("split_feature", "decision_type")
    )
    with_gaps = {j for j, rule in zip(columns, rules, strict=False) if rule & NAN_IS_MISSING}
    codes_seen = "".join(re.findall("\nfeature_infos=(.*)", text)).split()
    return [
        replace(
            output,
            learned_gaps=j in with_gaps,
            learned_rare=str(len(output.categories or ())) in codes.split(":"),
        )
        for j, (output, codes) in enumerate(zip(outputs, codes_seen, strict=False))
    ]


def dependences_from_types(part: Part, inputs: Sequence[Input]) -> list[Dependence]:
    """The dependences that are certain, for an older release that doesn't list them."""
    if part.file is None or part.looks_back or min(len(part.inputs), len(part.outputs)) > 1:
        return []
    every = list(range(len(part.outputs)))
    return [Dependence(c.name, every) for c in inputs if c.name in part.inputs and c.always_whole]


def _from_gaps(part: Part, rows: pd.DataFrame) -> Flags:
    """Which outputs are unknown because an input is missing, of shape (rows, outputs)."""
    unknown = np.zeros((len(rows), len(part.outputs)), bool)
    for on in part.dependences or ():
        if not on.learned_gaps:
            unknown[:, on.outputs] |= rows[[on.input]].isna().to_numpy()
    return unknown

"""Which of a new row's values the model knows nothing about.

A gap, or a category without a code of its own, means something to a model that learned from
enough of them. Otherwise it is unknown, and so is whatever a feature's code makes of it.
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
    """A feature's columns. Its code is spared the rows in which they are all unknown."""
    wanted = np.flatnonzero(~_from_gaps(part, rows).all(axis=1))
    if len(wanted) == len(rows):
        return compute(rows)
    if not len(wanted):
        return pd.DataFrame(np.nan, range(len(rows)), [output.name for output in part.outputs])
    return compute(rows.iloc[wanted]).set_axis(wanted).reindex(range(len(rows)))


def feature_block(part: Part, rows: pd.DataFrame, values: pd.DataFrame) -> Floats:
    """`marked`, for the `values` that a feature gave for these `rows` of its inputs."""
    block = encode(values, part.outputs)
    unknown = _from_gaps(part, rows)
    for on in part.dependences or ():
        if on.unseen is not None:
            unknown[:, on.outputs] |= matching(block[:, on.outputs], on.unseen)[:, None]
    block[unknown] = UNKNOWN
    return marked(block, part.outputs)


def marked(block: Floats, outputs: Sequence[Output]) -> Floats:
    """Mark the unknown among encoded values, in place."""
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
    """For a folder that doesn't say what its model learned from, what the trees show of it."""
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
    """For a folder that doesn't list them, those that are certain."""
    if part.file is None or part.looks_back or min(len(part.inputs), len(part.outputs)) > 1:
        return []
    every = list(range(len(part.outputs)))
    return [Dependence(c.name, every) for c in inputs if c.name in part.inputs and c.always_whole]


def _from_gaps(part: Part, rows: pd.DataFrame) -> Flags:
    """(rows, outputs)."""
    unknown = np.zeros((len(rows), len(part.outputs)), bool)
    for on in part.dependences or ():
        if not on.learned_gaps:
            unknown[:, on.outputs] |= rows[[on.input]].isna().to_numpy()
    return unknown

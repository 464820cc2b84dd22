"""Fit a feature for a release, and run it on new rows.

The fitted state is returned as base64 text, and is unpickled only in another confined child.
"""

import base64
import binascii
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from flockstep.checks import confined, inside
from flockstep.checks.limits import Limits
from flockstep.checks.runners import Child, Runner, garbled
from flockstep.checks.wording import normal_source
from flockstep.errors import FeatureError


@dataclass(frozen=True)
class Frozen:
    source: str
    inputs: list[str]
    state: bytes
    reads_labels: bool


def freeze_feature(source: str, *, table: pd.DataFrame, y: Any, runner: Runner) -> Frozen:
    """Fit on every row of `table`, the readable columns. Raises `FeatureError`.

    As in the checks, the first fit has no labels. They are passed only if the feature reads them.
    """
    source, limits = normal_source(source), Limits.for_rows(len(table))
    declared = runner(source, limits, lambda child: confined.describe(child, source))
    if declared.columns is None:
        declared = runner(source, limits, lambda child: confined.describe(child, source, table))
    confined.check_inputs(source, declared.inputs, table, {})
    inputs, rows = table[list(declared.inputs)], np.arange(len(table))

    def state_given(labels: Any) -> bytes | None:
        fit = inside.Fit(source, declared.columns or [], inputs, rows, rows, labels)
        frame = runner(
            source, limits, lambda child: confined.call(child, inside.freeze, source, fit, rows=1)
        ).frame
        try:
            return None if frame is None else base64.b64decode(str(frame.iat[0, 0]))
        except (binascii.Error, ValueError):
            raise garbled() from None

    if state := state_given(None):
        return Frozen(source, list(declared.inputs), state, reads_labels=False)
    if state := state_given(y):
        return Frozen(source, list(declared.inputs), state, reads_labels=True)
    raise garbled()


def run_frozen(state: bytes, source: str, rows: pd.DataFrame, *, runner: Runner) -> pd.DataFrame:
    """The feature's columns for these rows. Raises `FeatureError`, whose text may quote them."""

    def work(child: Child) -> pd.DataFrame | None:
        return confined.call(child, inside.apply, source, (state, rows), rows=len(rows)).frame

    values = runner(source, Limits.for_rows(len(rows)), work)
    if values is None:
        raise FeatureError("It reads labels as it transforms.", "Read `y` in `fit` alone.")
    return values.rename(columns=str)

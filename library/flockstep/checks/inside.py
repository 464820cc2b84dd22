"""What a runner's child does: load a feature, fit it once, and check it."""

import base64
import pickle
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from flockstep.checks import behaviour, watch
from flockstep.checks.behaviour import Fitted, Positions
from flockstep.checks.blame import explain
from flockstep.checks.elsewhere import load_imitated
from flockstep.checks.labels import Tripwire
from flockstep.checks.output import plain_frame
from flockstep.checks.printing import captured
from flockstep.checks.runners import IN_CALLERS_PROCESS
from flockstep.checks.same_everywhere import check_same_everywhere
from flockstep.errors import FeatureError
from flockstep.feature import Feature, choose_columns
from flockstep.loading import load_feature
from flockstep.release import state
from flockstep.release.folder import transformed

Answer = tuple[dict[str, Any], pd.DataFrame | None]
Loader = Callable[[str], Feature]

TRIAL_ROWS = 1_000
ON_NEW_ROWS = "on rows that it was not fitted on"


@dataclass(frozen=True)
class Fit:
    """Fit on the `train` rows, and give the values of the `wanted` ones."""

    source: str
    columns: str | list[str]
    inputs: pd.DataFrame  # indexed by the rows' numbers, for messages
    train: Positions
    wanted: Positions
    y: Any = None  # the training rows' labels; if None, reading `y` stops the fit
    ordered: bool = False
    # training and new rows for the checks; None skips the checks
    trial: tuple[Positions, Positions] | None = None


def run(task: Callable[..., Answer], source: str, argument: Any) -> Answer:
    """Do a task, and turn whatever the feature does wrong into a failure."""
    is_guest = IN_CALLERS_PROCESS.get()
    if not is_guest:
        watch.watch()
    Tripwire.tripped = False
    try:
        answer = task(source, argument)
    except BaseException as error:
        if is_guest and isinstance(error, KeyboardInterrupt):
            raise
        inputs = list(argument.inputs.columns) if isinstance(argument, Fit) else []
        answer = _failed(explain(error, source, inputs))
    if watch.attempts:
        return _failed(watch.attempts[0])
    return ({}, None) if Tripwire.tripped else answer


def _failed(error: FeatureError) -> Answer:
    return {"failure": [error.message, error.advice, error.line]}, None


def describe(source: str, table: pd.DataFrame | None) -> Answer:
    """What the feature declares. If `input` is a function, its columns need the `table`."""
    feature = _load(source, seed=0)
    columns: Any = feature.input
    if callable(columns):
        columns = None if table is None else choose_columns(columns, table)
    output = feature.output
    return {
        "name": str(feature.name or ""),
        "description": str(feature.description or "")[:10_000],
        "columns": columns,
        "readable": bool(feature.readable),
        "output": output if isinstance(output, str | None) else [str(name) for name in output],
    }, None


def compute(source: str, fit: Fit) -> Answer:
    fitted = _fit(fit, seed=0)
    facts = {}
    if fit.trial:
        with captured():
            facts = _check(fit, fitted, *fit.trial)
    return facts, fitted.values.iloc[fit.wanted] if fit.ordered else fitted.values


def freeze(source: str, fit: Fit) -> Answer:
    """Fit on every row, and give the fitted feature's pickle as one cell of text."""
    feature = _load(source, seed=0)
    feature.input = fit.columns
    feature.fit(fit.inputs, Tripwire() if fit.y is None else pd.Series(fit.y, name="target"))
    try:
        frozen = state.freeze(feature, source)
    except (TypeError, pickle.PicklingError) as error:
        raise FeatureError(
            f"The fitted feature can't be saved: {error}.", "Keep lists, not generators."
        ) from None
    # an older version may have accepted it with fewer checks
    _check_trial_fits(fit, fit.train, fit.wanted)
    return {}, pd.DataFrame({"state": [base64.b64encode(frozen).decode()]})


def apply(source: str, given: tuple[bytes, pd.DataFrame]) -> Answer:
    """Restore a frozen feature, and give its values for these rows."""
    frozen, rows = given
    return {}, transformed(state.thaw(frozen, source), rows)


def _check(fit: Fit, fitted: Fitted, train: Positions, new: Positions) -> dict[str, bool]:
    if fit.ordered:
        behaviour.check_looks_only_back(fitted)
    else:
        behaviour.check_rows_stand_alone(fitted)

    _check_trial_fits(fit, train, new)

    if not fit.ordered or fit.y is not None:
        return {}
    with behaviour.noting(ON_NEW_ROWS):
        from_the_past = _fit(replace(fit, train=train), seed=0).values
    return {"learns": fitted.mismatch(np.arange(len(fit.inputs)), from_the_past) is not None}


def _check_trial_fits(fit: Fit, train: Positions, new: Positions) -> None:
    trial = _trial(fit, train, new, TRIAL_ROWS)
    try:
        first = _fit(trial, seed=1, load=load_imitated)
    except Exception:  # a small sample may lack values that the feature rightly expects
        trial = _trial(fit, train, new, len(fit.inputs))
        with behaviour.noting(ON_NEW_ROWS):
            first = _fit(trial, seed=1, load=load_imitated)
    check_same_everywhere(first, lambda: _fit(trial, seed=2, load=load_imitated).values)


def _trial(fit: Fit, train: Positions, new: Positions, size: int) -> Fit:
    """A fit on about `size` of these rows. If `fit` has labels, `train` must be `fit.train`."""
    step = len(train) // size + 1
    y = None if fit.y is None else fit.y[::step]
    return replace(
        fit, train=train[::step], wanted=new[:: len(new) // size + 1], y=y, ordered=False
    )


def _fit(fit: Fit, seed: int, load: Loader = load_feature) -> Fitted:
    feature = _load(fit.source, seed, load)
    feature.input = fit.columns
    feature.output = None  # the caller names the columns, after aligning several fits
    y = Tripwire() if fit.y is None else pd.Series(fit.y, name="target")
    training = _rows(fit.inputs, fit.train)
    # A lag needs the rows before the wanted ones.
    inputs = fit.inputs if fit.ordered else _rows(fit.inputs, fit.wanted)
    if inputs is training:
        result = feature.fit_transform(training.reset_index(drop=True), y)
    else:
        feature.fit(training.reset_index(drop=True), y)
        result = feature.transform(inputs.reset_index(drop=True))
    if fit.trial:
        behaviour.check_index(fit.source, result.index)
    return Fitted(fit.source, partial(_transform, feature), inputs, plain_frame(result))


def _rows(inputs: pd.DataFrame, positions: Positions) -> pd.DataFrame:
    return inputs if len(positions) == len(inputs) else inputs.iloc[positions]


def _transform(feature: Feature, inputs: pd.DataFrame) -> pd.DataFrame:
    result = feature.transform(inputs.reset_index(drop=True))
    return plain_frame(result) if result.shape[1] else result


def _load(source: str, seed: int, load: Loader = load_feature) -> Feature:
    """Forked children inherit one random state, so each run is seeded to expose randomness."""
    random.seed(seed)
    np.random.seed(seed)
    return load(source)

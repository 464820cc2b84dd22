"""Problems and features made straight from arrays."""

import numpy as np
import pandas as pd

from flockstep.measures.scoring import Scorer
from flockstep.model.design import encode
from flockstep.model.values import FeatureValues
from flockstep.tables.problem import build_problem
from flockstep.tables.schema import Task


def problem_of(y, task=Task.NUMERIC, *, units=None, ordered=False):
    """Five folds of whole units: at random, or in order."""
    order = np.arange(len(y))
    units = order if units is None else units
    shuffled = np.random.default_rng(0).permutation(units.max() + 1)
    part = units * 5 // (units.max() + 1) if ordered else shuffled[units] % 5
    if task is not Task.NUMERIC:
        y = pd.factorize(np.asarray(y), sort=True)[0]
    splits = pd.DataFrame({"y": y, "part": part, "unit": units, "order": order})
    n_classes = 0 if task is Task.NUMERIC else int(y.max()) + 1
    return build_problem(splits, task=task, n_classes=n_classes, ordered=ordered)


def columns_of(values):
    return encode(FeatureValues((pd.DataFrame(values),)))


def measure(problem, **features):
    """Each feature's measures by name, and the noise floors."""
    scorer = Scorer(problem, [columns_of(values) for values in features.values()])
    measured = scorer.measure_accepted()
    return dict(zip(features, measured.features, strict=True)), measured.floors


def target_from(signal, task, rng):
    noisy = signal + 0.5 * rng.normal(size=len(signal))
    cuts = {Task.BINARY: [0.5], Task.MULTICLASS: [1 / 3, 2 / 3]}
    return np.digitize(noisy, np.quantile(noisy, cuts[task])) if task in cuts else noisy

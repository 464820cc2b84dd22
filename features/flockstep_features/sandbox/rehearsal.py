"""Warm up the fork server by running a small feature, so that no child pays for first imports."""

from importlib import import_module

import numpy as np
import pandas as pd

from flockstep import eng
from flockstep.checks import inside
from flockstep.loading import provide_ballet_names
from flockstep_features.sandbox import columns

LIBRARIES = (
    "sklearn.cluster",
    "sklearn.compose",
    "sklearn.decomposition",
    "sklearn.feature_extraction.text",
)


def rehearse() -> None:
    _run('lambda table: table.assign(number=table["number"] / 2)')


def rehearse_libraries() -> None:
    """Also warm up scikit-learn.

    This is separate as it is slow, and many features don't need it.
    """
    provide_ballet_names()
    for library in LIBRARIES:
        import_module(library)
    for name in eng.__all__:
        getattr(eng, name)
    _run('("text", [flockstep.eng.NullFiller("none"), flockstep.eng.external.OneHotEncoder()])')


def _run(transformer: str) -> None:
    inputs = pd.DataFrame({"number": [1.0, 2.0, np.nan, 4.0], "text": ["a", None, "b", "a"]})
    names, rows = list(inputs.columns), np.arange(len(inputs))
    source = f"import flockstep\nfeature = flockstep.Feature({names}, {transformer})"
    fit = inside.Fit(source, names, inputs, rows, rows, trial=(rows[:2], rows[2:]))
    _, values = inside.compute(source, fit)
    assert values is not None
    columns.pack_frame(values)

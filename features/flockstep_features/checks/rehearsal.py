"""Run once in the fork server, so that no child pays for imports and first calls."""

from importlib import import_module

import numpy as np
import pandas as pd

from flockstep.loading import provide_ballet_names
from flockstep_features.checks import inside
from flockstep_features.sandbox import columns

LIBRARIES = (
    "sklearn.cluster",
    "sklearn.compose",
    "sklearn.decomposition",
    "sklearn.feature_extraction.text",
)
SOURCE = """
from flockstep import Feature
from flockstep.eng import NullFiller
from flockstep.eng.external import OneHotEncoder

feature = Feature(
    ["number", "text"],
    [("text", [NullFiller("none"), OneHotEncoder()]), lambda df: df.assign(text="a")],
)
"""


def rehearse() -> None:
    provide_ballet_names()
    for library in LIBRARIES:
        import_module(library)
    inputs = pd.DataFrame({"number": [1.0, 2.0, np.nan, 4.0], "text": ["a", None, "b", "a"]})
    rows = np.arange(len(inputs))
    fit = inside.Fit(SOURCE, list(inputs.columns), inputs, rows, rows, trial=(rows[:2], rows[2:]))
    _, values = inside.compute(SOURCE, fit)
    assert values is not None
    columns.pack_frame(values)

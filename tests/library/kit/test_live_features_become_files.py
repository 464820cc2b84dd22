import functools
import re
import textwrap
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pytest
from scipy.special import expit
from sklearn.compose import ColumnTransformer, make_column_selector
from sklearn.preprocessing import FunctionTransformer, OneHotEncoder, StandardScaler

from flockstep import Feature, FlockstepError, eng
from flockstep.loading import load_feature
from flockstep.notebook.writing import source_of
from tests.support.tables import houses

TABLE = houses(400)
RANKS = {"harbour": 3, "hill": 2, "park": 1, "mill": np.nan}
VOWEL = re.compile("[aeiou]")
UNUSED_SECRET = "fs_secret"
halve, double = (lambda s: s / 2), (lambda s: s * 2)


def rank(district):
    # Best first.
    return district.map(RANKS)


@functools.cache
def vowels(word):
    return len(VOWEL.findall(word))


def factorial(n):
    return 1 if n < 2 else n * factorial(n - 1)


class Capped(eng.BaseTransformer):
    def __init__(self, share=0.9):
        self.share = share

    def fit(self, X, y=None):
        self.cap_ = X.quantile(self.share)
        return self

    def transform(self, X):
        return double(X.clip(upper=self.cap_))


class Halved(Capped):
    pass


@dataclass
class Scaled:
    factor: float

    def __call__(self, column):
        return column * self.factor


class Forgetful:
    def __init__(self, factor):
        self.factor = factor + 1

    def __call__(self, column):
        return column * self.factor


def over(limit):
    def is_over(column):
        return column > limit

    return is_over


FEATURES = [
    Feature("district", rank, name='The "best" first', description="Two\nlines"),
    Feature("district", lambda s: s.map(vowels)),
    Feature("district", lambda s: s.map(RANKS.get)),
    Feature("district", [np.vectorize(vowels), expit]),
    Feature("age", [halve, double, lambda s: s.map(lambda n: factorial(n % 5))]),
    Feature("age", [Capped(0.5), np.log1p, eng.NullFiller(-1)]),
    Feature("age", Halved()),
    Feature("age", Scaled(2.5)),
    Feature("age", over(30)),
    Feature("age", [lambda s, k=k: s + k for k in (1, 2)]),
    Feature("age", functools.partial(np.clip, a_min=np.int64(3), a_max=np.inf)),
    Feature("age", [pd.Series.abs, FunctionTransformer(np.sqrt)]),
    Feature(lambda t: [c for c in t if "th" in c], [("width", double, "w"), Feature("w", halve)]),
    Feature(
        ["age", "colour"],
        ColumnTransformer(
            [
                ("numbers", StandardScaler(), make_column_selector(dtype_include=np.number)),
                ("words", OneHotEncoder(sparse_output=False), ["colour"]),
            ]
        ).set_output(transform="pandas"),
    ),
]


@pytest.mark.parametrize("feature", FEATURES)
def test_the_file_stands_alone_and_gives_the_same_values(feature):
    expected = feature.fit_transform(TABLE)
    source = source_of(feature)
    assert UNUSED_SECRET not in source
    assert __name__ not in source
    pd.testing.assert_frame_equal(load_feature(source).fit_transform(TABLE), expected)


def test_the_file_reads_as_a_person_would_write_it():
    expected = """\
        import numpy as np
        from flockstep import Feature
        from flockstep.eng import NullFiller

        RANKS = {"harbour": 3, "hill": 2, "park": 1, "mill": float("nan")}


        def rank(district):
            # Best first.
            return district.map(RANKS)


        feature = Feature(input="district", transformer=[rank, NullFiller(), np.log1p])
    """
    source = source_of(Feature("district", [rank, eng.NullFiller(), np.log1p]))
    assert source == textwrap.dedent(expected)


@pytest.mark.parametrize(
    ("transformer", "said"),
    [
        (lambda s: s / TABLE["age"].max(), "a table of 400 rows"),
        (Forgetful(2), "doesn't keep its argument `factor`"),
        ([over(1), over(2)], "`is_over` stands for two different things"),
        (eval("lambda s: s"), "can't be found"),
    ],
)
def test_what_cannot_be_written_faithfully_is_refused(transformer, said):
    with pytest.raises(FlockstepError, match=said):
        source_of(Feature("age", transformer))

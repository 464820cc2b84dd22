import numpy as np
import pandas as pd
import pytest

from tests.library.checks.stage import HOMES, check, values_of

AREA = HOMES["width"] * HOMES["depth"]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ('["width", "depth"], lambda t: t.width * t.depth', AREA),
        ('["width", "depth"], lambda t: t.apply(lambda r: r.width * r.depth, axis=1)', AREA),
        ('["width"], lambda t: t.squeeze() * 2', HOMES["width"] * 2),
        ('"width", lambda s: s.sort_values().sort_index()', HOMES["width"]),
        ('"width", lambda s: pd.Series(s.to_numpy()) + s', HOMES["width"] * 2),
        ('"colour", None', HOMES["colour"]),
        ('"colour", lambda s: s.astype("category")', HOMES["colour"]),
        ('"colour", NullFiller()', HOMES["colour"].fillna("0.0")),
        ('"colour", lambda s: s.map({"red": "warm"})', HOMES["colour"].map({"red": "warm"})),
        ('"colour", lambda s: s.map({"red": 1})', HOMES["colour"].map({"red": 1})),
        ('"colour", lambda s: s.str.len().astype("Int64")', HOMES["colour"].str.len()),
        ('"depth", NullFiller("none")', HOMES["depth"].astype("str").fillna("none")),
        ('"garden", None', HOMES["garden"]),
        ('"garden", NullFiller()', HOMES["garden"].fillna(False).astype(float)),
        ('"sold", None', HOMES["sold"]),
        ('"sold", lambda s: s.dt.date', HOMES["sold"]),
        ('"sold", lambda s: s - pd.Timestamp("2020-01-01")', HOMES["id"].astype(float)),
        ('"rooms", lambda s: [n > 1 for n in s]', HOMES["rooms"] > 1),
        ('"rooms", lambda s: pd.cut(s, [-1, 1, 9], labels=[0, 1])', (HOMES["rooms"] > 1) * 1.0),
        (
            '"depth", lambda s: pd.cut(s, [0, 999])',
            HOMES["depth"].map(lambda _: "(0, 999]", na_action="ignore"),
        ),
        ('lambda t: t.filter(like="th").columns, lambda t: t.prod(axis=1, skipna=False)', AREA),
    ],
)
def test_the_values_are_the_transformers_own(arguments, expected):
    (frame,) = values_of(f"feature = Feature({arguments})").frames
    pd.testing.assert_series_equal(frame.iloc[:, 0], expected, check_names=False)


@pytest.mark.parametrize(
    "arguments",
    [
        '"district", OneHotEncoder()',
        '"district", OrdinalEncoder()',
        '"rooms", LabelEncoder()',
        '"colour", [NullFiller(), OneHotEncoder()]',
        '"depth", MissingIndicator()',
        '"district", make_pipeline(OneHotEncoder(), TruncatedSVD(2, random_state=0))',
        '["district"], TfidfVectorizer(analyzer="char")',
        '["width", "age"], KMeans(3, random_state=0)',
        '["width", "age"], [lambda t: t.astype("float32"), StandardScaler(), PCA(2)]',
        '["width", "age"], ColumnTransformer([("a", SplineTransformer(), ["age"])], n_jobs=-1)',
        '["width", "depth"], KNNImputer()',
        '"width", KBinsDiscretizer(4)',
        '"sold", lambda s: s.dt.tz_localize("UTC").dt.tz_convert("Asia/Tokyo").dt.hour',
    ],
)
def test_learning_rounding_and_rare_categories_are_no_fault(arguments):
    values = values_of(f"""
        from sklearn.cluster import KMeans
        from sklearn.compose import ColumnTransformer
        from sklearn.decomposition import PCA, TruncatedSVD
        from sklearn.feature_extraction.text import TfidfVectorizer
        from sklearn.pipeline import make_pipeline
        from sklearn.preprocessing import LabelEncoder
        feature = Feature({arguments})
    """)
    assert not values.reads_labels
    assert len(values.frames[0]) == len(HOMES)


def test_a_rare_category_does_not_sink_an_encoder_inside_a_class():
    values = values_of("""
        class Districts(BaseTransformer):
            def __init__(self):
                self.encoder = OneHotEncoder()
            def fit(self, X, y=None):
                self.encoder.fit(X, y)
                return self
            def transform(self, X):
                return self.encoder.transform(X)
        feature = Feature("district", Districts())
    """)
    assert values.frames[0].shape == (len(HOMES), 5)


def test_libraries_that_were_not_preloaded_can_be_imported():
    values = values_of("""
        import sqlite3, statistics, uuid
        from lightgbm import LGBMRegressor
        from sklearn.ensemble import RandomForestRegressor
        class Width(BaseTransformer):
            def fit(self, X, y=None):
                self.models = [
                    LGBMRegressor(n_estimators=3, verbose=-1, n_jobs=2).fit(X[["age"]], X.width),
                    RandomForestRegressor(3, n_jobs=-1, random_state=0).fit(X[["age"]], X.width),
                ]
                return self
            def transform(self, X):
                return sum(model.predict(X[["age"]]) for model in self.models) / 2
        feature = Feature(["age", "width"], Width())
    """)
    assert values.frames[0].iloc[:, 0].between(5, 20).all()


def test_the_name_inputs_and_printing_are_reported_once():
    checked = check("""
        print("loaded")
        def double(t):
            print(len(t), "rows")
            return t * 2
        it = Feature(["width", "age"], double, " Twice\\nas much", "Both doubled", ["w", "a"])
    """)
    assert (checked.name, checked.description) == ("Twice as much", "Both doubled")
    assert checked.inputs == ("width", "age")
    assert checked.printed == "loaded\n240 rows\n"
    assert list(checked.values.frames[0]) == ["w", "a"]


def test_in_time_order_a_lag_may_look_back():
    (frame,) = values_of(
        'feature = Feature("width", lambda s: s.shift().rolling(3).mean())', ordered=True
    ).frames
    np.testing.assert_allclose(frame.iloc[:, 0], HOMES["width"].shift().rolling(3).mean())


def test_in_time_order_what_is_learned_comes_from_the_past_alone():
    values = values_of('feature = Feature("id", ComputedValueTransformer(np.max))', ordered=True)
    assert [frame.iloc[-1, 0] for frame in values.frames] == [39, 79, 119, 159, 199]

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import boxcox1p
from sklearn.pipeline import make_pipeline

from flockstep import Feature, FlockstepError, eng
from flockstep.eng.external import OneHotEncoder, SimpleImputer, StandardScaler
from flockstep.loading import load_feature

NAN = np.nan
TABLE = pd.DataFrame(
    {
        "a": [1.0, NAN, 3.0, 8.0],
        "b": [10, 20, 30, 40],
        "kind": ["y", "x", "y", None],
        "group": [2, 2, 1, 2],
        "tail": [0, 0, 0, 99],
    },
    index=[7, 3, 5, 1],
)
BY_GROUP = {"by": "group"}


class NoLabels:
    def fit(self, X):
        self.top = X.max()

    def transform(self, X):
        return X / self.top


class ArraysOnly(eng.BaseTransformer):
    def transform(self, X):
        X[:, 0] = 0
        return X


def columns(feature, table=TABLE):
    return [list(column) for _, column in feature.fit_transform(table, TABLE["b"]).items()]


@pytest.mark.parametrize(
    ("input", "transformer", "expected"),
    [
        ("b", None, [[10, 20, 30, 40]]),
        ("b", lambda s: s + s.ndim, [[11, 21, 31, 41]]),
        (["b"], lambda t: t + t.ndim, [[12, 22, 32, 42]]),
        (lambda t: t.columns[1:2], None, [[10, 20, 30, 40]]),
        ("b", NoLabels(), [[0.25, 0.5, 0.75, 1]]),
        ("a", SimpleImputer(), [[1, 4, 3, 8]]),
        ("a", [[eng.NullFiller(), [lambda s: s + 1]], None, lambda s: s * 2], [[4, 2, 8, 18]]),
        (["a", "b"], [Feature("a", SimpleImputer()), lambda x: -x], [[-1, -4, -3, -8]]),
        (["a", "b"], ArraysOnly(), [[0, 0, 0, 0], [10, 20, 30, 40]]),
        ("group", OneHotEncoder(), [[0, 0, 1, 0], [1, 1, 0, 1]]),
        ("a", make_pipeline(eng.NullFiller(), eng.IdentityTransformer()), [[1, 0, 3, 8]]),
        ("b", eng.SimpleFunctionTransformer(lambda s, k: s // k, {"k": 10}), [[1, 2, 3, 4]]),
        ("a", eng.NullFiller("none"), [[1, "none", 3, 8]]),
        ("kind", eng.NullFiller(), [["y", "x", "y", 0]]),
        ("a", [np.array, eng.NullFiller(-1)], [[1, -1, 3, 8]]),
        ("b", eng.NullFiller(0, isnull=lambda s: s > 25), [[10, 20, 0, 0]]),
        (["a", "kind"], eng.NullIndicator(), [[0, 1, 0, 0], [0, 0, 0, 1]]),
        ("kind", eng.ValueReplacer("y", 1), [[1, "x", 1, NAN]]),
        ("group", eng.ValueReplacer(2, 0.5), [[0.5, 0.5, 1, 0.5]]),
        ("b", [np.array, eng.NamedFramer("n"), lambda t: t["n"]], [[10, 20, 30, 40]]),
        (["a", "b"], eng.ColumnSelector("b"), [[10, 20, 30, 40]]),
        ("group", eng.ConditionalTransformer(lambda s: s.max() > 5, np.negative), [[2, 2, 1, 2]]),
        (
            ["b", "group"],
            eng.ConditionalTransformer(lambda t: t.max() > 5, lambda t: t / 20, np.negative),
            [[0.5, 1, 1.5, 2], [-2, -2, -1, -2]],
        ),
        (
            ["b", "tail"],
            eng.BoxCoxTransformer(0.75, 0.5),
            [[10, 20, 30, 40], [0, 0, 0, boxcox1p(99, 0.5)]],
        ),
        (["a", "group"], eng.GroupwiseTransformer(SimpleImputer, BY_GROUP, "a"), [[1, 4.5, 3, 8]]),
        (
            ["b", "kind"],
            eng.GroupedFunctionTransformer(lambda t: t["b"].sum(), groupby_kwargs={"by": "kind"}),
            [[40, 20, 40, 40]],
        ),
        (
            ["b", "group"],
            lambda t: t.groupby("group")["b"].apply(lambda s: s - s.min()),
            [[0, 10, 0, 30]],
        ),
        ("a", eng.ComputedValueTransformer(np.nanmax), [[8, 8, 8, 8]]),
        ("a", eng.ComputedValueTransformer(lambda X, y: y.min(), pass_y=True), [[10] * 4]),
        (["a", "group"], eng.LagImputer(BY_GROUP), [[1, 1, 3, 8], [2, 2, 1, 2]]),
        (["b", "group"], eng.SingleLagger(1, BY_GROUP), [[NAN, 10, NAN, 20], [NAN, 2, NAN, 2]]),
        ("b", eng.make_multi_lagger([1, 2]), [[NAN, 10, 20, 30], [NAN, NAN, 10, 20]]),
    ],
)
def test_every_form_gives_its_values_and_leaves_the_table_alone(input, transformer, expected):
    table = TABLE.copy()
    np.testing.assert_equal(columns(Feature(input, transformer), table), expected)
    pd.testing.assert_frame_equal(table, TABLE)


@pytest.mark.parametrize(
    ("feature", "names"),
    [
        (Feature(["a", "b", "kind"], ("b", np.sqrt)), ["b", "a", "kind"]),
        (Feature(["a", "b"], ("b", np.sqrt, "root")), ["root", "a"]),
        (Feature(["kind", "a", "b"], (["a", "b"], StandardScaler())), ["a_b_0", "a_b_1", "kind"]),
        (Feature("group", [SimpleImputer(), OneHotEncoder()]), ["group_1.0", "group_2.0"]),
        (Feature(["a", "b"], None, output="both"), ["both_0", "both_1"]),
        (Feature("a", None, name="Size"), ["Size"]),
    ],
)
def test_columns_get_readable_names(feature, names):
    assert list(feature.fit_transform(TABLE)) == names


def test_what_was_decided_at_fit_holds_for_new_rows():
    feature = Feature("tail", eng.BoxCoxTransformer(0.75)).fit(TABLE)
    assert feature.transform(TABLE.tail(1)).iloc[0, 0] == pytest.approx(np.log(100))


def test_an_unseen_group_is_an_error_unless_ignored():
    def scaled(**options):
        step = eng.GroupwiseTransformer(StandardScaler(), BY_GROUP, ["b"], **options)
        return Feature(["b", "group"], step).fit(TABLE.head(2)).transform(TABLE)

    assert list(scaled(handle_unknown="ignore")["b"]) == [-1, 1, 30, 5]
    with pytest.raises(FlockstepError, match="the group “1”"):
        scaled()


@settings(max_examples=30)
@given(st.lists(st.sampled_from(["a", "b", "c", None]), min_size=1, max_size=12))
def test_grouping_keeps_the_order_of_rows(keys):
    table = pd.DataFrame({"key": keys, "n": range(len(keys))})
    step = eng.GroupedFunctionTransformer(lambda t: t["n"][::-1], groupby_kwargs={"by": "key"})
    assert list(Feature(["key", "n"], step).fit_transform(table)["n"]) == list(table["n"])


def test_ballets_names_are_the_kits_own():
    feature = load_feature(
        "import ballet, sklearn\n"
        "from ballet.eng.base import BaseTransformer\n"
        "from ballet.eng.external import SimpleImputer\n"
        "from ballet.eng.sklearn import OneHotEncoder\n"
        "from ballet.util.log import logger\n"
        "logger.info('loading')\n"
        "inner = ballet.Feature('a', ballet.eng.missing.NullFiller())\n"
        "steps = [inner, ballet.eng.misc.NamedFramer('a'), sklearn.preprocessing.Binarizer()]\n"
        "anything = again = ballet.Feature(['a'], steps)\n"
        "if __name__ == '__main__':\n"
        "    raise SystemExit\n"
    )
    assert type(feature) is Feature
    assert columns(feature) == [[1, 0, 1, 1]]


@pytest.mark.parametrize(
    ("body", "expected"),
    [
        ("return t[['b', 'group']].apply(lambda row: row[0] + row[-1], axis=1)", [12, 22, 31, 42]),
        ("return np.sqrt(t.kind.replace({'x': 4, 'y': 9}).fillna(0))", [3, 2, 3, 0]),
        ("return t[['b']].applymap(lambda v: v // 10).astype(np.int)", [1, 2, 3, 4]),
        ("return t.a.fillna(method='ffill')", [1, 1, 3, 8]),
        ("t.loc[t.b > 25, 'b'] = 0.5; return t.b", [10, 20, 0.5, 0.5]),
        ("s = t.b.copy(); s[s > 25] = 'big'; return s", [10, 20, "big", "big"]),
        ("t['b'] += t.b[3]; return t.b", [30, 40, 50, 60]),
        ("return OneHotEncoder(sparse=False).fit_transform(t[['group']])[:, 0]", [0, 0, 1, 0]),
    ],
)
def test_a_ballet_file_keeps_the_idioms_of_its_day(body, expected):
    feature = load_feature(
        "import numpy as np\nfrom ballet import Feature\nfrom ballet.eng.sklearn import *\n"
        f"def compute(t):\n    {body}\nfeature = Feature({list(TABLE)}, compute)"
    )
    assert columns(feature) == [expected]


def test_importing_the_kit_loads_no_more_than_it_needs():
    script = (
        "import sys, flockstep; assert 'pandas' not in sys.modules\n"
        "from flockstep import Client, Feature; assert 'sklearn' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)

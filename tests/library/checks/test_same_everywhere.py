"""A feature's values depend neither on the day, nor on the machine, nor on the process."""

import os
import time

import numpy as np
import pytest

from flockstep.checks import inside
from flockstep.checks.freezing import freeze_feature
from flockstep.errors import FeatureError
from flockstep_features.sandbox.pool import with_child
from tests.library.checks.stage import HOMES, IMPORTS, check

PRELUDE = "import time, zlib; from datetime import UTC, date, datetime"
CLOCK, ZONE, HASH, ORDER = "today's date", "time zone", "`hash()`", "order of a set"


def feature(column, expression):
    return f"{PRELUDE}\nf = lambda s: {expression}\nfeature = Feature({column!r}, f)"


FAULTS = [
    ("sold", "(pd.Timestamp.now() - s).dt.days", CLOCK),
    ("sold", '(pd.to_datetime("today") - s).dt.days < 30', CLOCK),
    ("sold", '(np.datetime64("today") - s).dt.days', CLOCK),
    ("age", "date.today().year - s", CLOCK),
    ("age", "datetime.now(UTC).year - s", CLOCK),
    ("age", "time.time() // 86400 - s", CLOCK),
    ("id", "s.map(lambda n: datetime.fromtimestamp(n * 5000).hour)", ZONE),
    ("id", "s.map(lambda n: time.localtime(n * 5000).tm_wday)", ZONE),
    ("sold", "s.map(lambda day: day.to_pydatetime().timestamp() % 86400)", ZONE),
    ("district", "s.map(lambda name: hash(name) % 1000)", HASH),
    ("district", "s.map(hash) % 1000", HASH),
    ("district", "s.map(lambda name: name.__hash__() % 1000)", HASH),
    ("sold", "s.map(lambda day: hash((day, 1)) % 1000)", HASH),
    ("district", 's.map(lambda name: "".join(set(name)))', ORDER),
    ("district", "s.map(set).map(list).str[0]", ORDER),
    ("district", "s.map(lambda name: max(set(name), key=name.count))", ORDER),
    ("district", "s.map(lambda name: {c for c in name}.pop())", ORDER),
    ("district", 's.map(lambda name: str(frozenset(name) - {"a"}))', ORDER),
    ("district", 'np.column_stack([s == name for name in {"hill", "island"}])', ORDER),
]


@pytest.mark.parametrize(("column", "expression", "cause"), FAULTS)
def test_the_cause_is_named_at_its_line(column, expression, cause):
    failure = check(feature(column, expression)).failure
    assert cause in failure.message
    assert failure.line == 3


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("YEAR = pd.Timestamp.now().year\nf = Feature('age', lambda s: YEAR - s)", CLOCK),
        (
            """
            class Codes(BaseTransformer):
                def fit(self, X, y):
                    self.means = y.groupby(X.map(hash)).mean().to_dict()
                def transform(self, X):
                    return X.map(hash).map(self.means)
            f = Feature("district", Codes())
            """,
            HASH,
        ),
        (
            """
            RATES = dict.fromkeys(range(2020, 2090), 2)
            f = Feature("age", lambda s: s * RATES[pd.Timestamp.now().year])
            """,
            CLOCK,
        ),
    ],
    ids=["read on loading", "agrees with its own fit", "fails on another day"],
)
def test_faults_that_one_run_hides_are_found(code, cause):
    assert cause in check(code).failure.message


@pytest.mark.parametrize(
    "code",
    [
        feature("sold", '(pd.Timestamp("2025-01-01") - s).dt.days'),
        feature("sold", 's - (np.datetime64("2020-01-02") - np.timedelta64(1, "D"))'),
        feature("id", "s.map(lambda n: datetime.fromtimestamp(n * 5000, UTC).hour)"),
        feature("rooms", 'pd.to_datetime(s.astype(str) + ":30", format="mixed").dt.hour'),
        feature("age", "print(datetime.now(), time.time()) or s"),
        feature("district", 's.str.contains("now") | s.isin({"hill", "today"})'),
        feature("district", "s.map(lambda name: zlib.crc32(name.encode()))"),
        feature("district", 's.map(lambda name: "".join(sorted(set(name) | {"a"})))'),
        feature("district", "s.map(lambda name: sum(ord(c) / 7 for c in set(name)))"),
        feature("rooms", "s.map(lambda n: hash((n, 1)) % 7 + list({n, 9})[0])"),
        """
        class Flags(BaseTransformer):
            def fit(self, X, y=None):
                self.names = list(set(X))
            def transform(self, X):
                return np.column_stack([X == name for name in self.names])
        f = Feature("district", Flags())
        """,
        """
        class Key(str):
            def __hash__(self):
                return hash(self.lower())
        KNOWN: dict[Key, set[int]] = {Key("hill"): {1}}
        f = Feature("district", lambda s: s.map(lambda name: Key(name) in KNOWN))
        """,
    ],
)
def test_harmless_uses_of_clocks_hashes_and_sets_pass(code):
    assert check(code).failure is None


@pytest.mark.parametrize("fault", [FAULTS[0], FAULTS[6], FAULTS[9], FAULTS[13]], ids=lambda f: f[2])
def test_the_check_needs_no_confinement_and_leaves_the_process_as_it_was(fault):
    column, expression, cause = fault
    source, rows = f"{IMPORTS}\n{feature(column, expression)}", np.arange(len(HOMES))
    before = os.environ.get("TZ"), time.localtime(0), time.time()
    with pytest.raises(FeatureError) as raised:
        fit = inside.Fit(source, column, HOMES[[column]], rows, rows, trial=(rows[:99], rows[99:]))
        inside.compute(source, fit)
    assert cause in raised.value.message
    assert (os.environ.get("TZ"), time.localtime(0), pytest.approx(time.time(), abs=3600)) == before


def test_a_feature_that_was_never_checked_for_this_is_kept_out_of_releases():
    source = f"{IMPORTS}\n{feature('district', 's.map(hash) % 1000')}"
    with pytest.raises(FeatureError, match="crc32"):
        freeze_feature(source, table=HOMES, y=HOMES["price"].to_numpy(), runner=with_child)

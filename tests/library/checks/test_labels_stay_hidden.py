import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from flockstep.checks.folds import plan_fits
from tests.library.checks.stage import HOMES, check, problem_of, values_of

# It hoards every label that it is ever shown, in a library's module so that reloading keeps them.
HOARDER = """
    hoard = np.__dict__.setdefault("hoard", {})
    class Hoarder(BaseTransformer):
        def fit(self, X, y=None):
            hoard.update(zip(X, y))
        def transform(self, X):
            return X.map(hoard).astype(float)
    feature = Feature("id", Hoarder())
"""


@pytest.mark.parametrize("folding", [{}, {"folds": 2}, {"ordered": True, "folds": 3}])
def test_no_fit_ever_holds_the_label_of_a_row_that_it_gives_a_value(folding):
    values = values_of(HOARDER, **folding)
    assert values.reads_labels
    assert all(frame.isna().all(axis=None) for frame in values.frames)


def test_a_folds_values_do_not_change_with_its_test_labels():
    code = 'feature = Feature("district", TargetEncoder(target_type="continuous"))'
    problem = problem_of(HOMES["price"], folds=3)
    changed = HOMES["price"].to_numpy().copy()
    changed[problem.folds[1].test] = 0
    before, after = values_of(code, folds=3), values_of(code, y=changed, folds=3)
    pd.testing.assert_frame_equal(before.frames[1], after.frames[1])
    assert not before.frames[0].equals(after.frames[0])
    assert before.out_of_fold(problem).iloc[:, 0].corr(HOMES["price"]) > 0.4


@pytest.mark.parametrize(
    "use",
    [
        "np.mean(y)",
        "0 if y is None else y.mean()",
        "pd.Series(y).mean()",
        "X.to_frame().assign(y=y).y.mean()",
        "(X * 0 + y).mean()",
        "y.mean() if isinstance(y, pd.Series) else 0",
        "quietly(lambda: y.mean())",
    ],
)
def test_any_use_of_the_labels_is_noticed(use):
    values = values_of(
        f"""
        def quietly(work):
            try:
                return work()
            except BaseException:
                return 0
        feature = Feature("age", ComputedValueTransformer(lambda X, y: {use}, pass_y=True))
        """,
        folds=3,
    )
    fold = problem_of(HOMES["price"], folds=3).folds[0]
    expected = HOMES["price"].iloc[fold.train].mean()
    np.testing.assert_allclose(values.frames[0].iloc[fold.test, 0], expected)


def test_whole_prices_are_not_taken_for_classes():
    code = 'feature = Feature("district", TargetEncoder())'
    assert values_of(code, y=HOMES["price"].round(), folds=2).frames[0].shape[1] == 1


def test_one_hot_columns_line_up_across_folds():
    values = values_of(
        """
        class Peek(BaseTransformer):
            def fit(self, X, y=None):
                self.mean = y.mean()
            def transform(self, X):
                return X
        feature = Feature("district", [Peek(), OneHotEncoder()])
        """,
        folds=3,
    )
    for frame in values.frames:
        assert (frame["district_mill"] == (HOMES["district"] == "mill")).all()
        assert (frame["district_island"] == 0).all()


def test_a_feature_that_reads_labels_is_checked_too():
    failure = check("""
        encoder = TargetEncoder(target_type="continuous")
        feature = Feature("district", [encoder, lambda x: x - x.mean()])
    """).failure
    assert "other rows in the batch" in failure.message


@settings(max_examples=60)
@given(folds=st.integers(2, 6), unit=st.sampled_from([1, 2, 5]), ordered=st.booleans())
def test_the_plan_respects_folds_units_and_time(folds, unit, ordered):
    problem = problem_of(np.zeros(30 * (folds + 1)), folds=folds, ordered=ordered, unit=unit)
    plan = plan_fits(problem, cross_fit=True)
    for k, fold in enumerate(problem.folds):
        pieces = [piece for piece in plan.pieces if piece.fold == k]
        rows = np.concatenate([piece.rows for piece in pieces])
        assert len(set(rows)) == len(rows)
        assert set(fold.test) <= set(rows)
        assert len(rows) == len(problem.y) - (10 if ordered else 0)
        for piece in pieces:
            assert set(plan.fits[piece.fit].train) <= set(fold.train)
    for fit in plan.fits:
        assert not set(problem.units[fit.train]) & set(problem.units[fit.test])
        assert not ordered or fit.train.max() < fit.test.min()


def test_five_folds_take_fifteen_fits():
    assert len(plan_fits(problem_of(HOMES["price"]), cross_fit=True).fits) == 15

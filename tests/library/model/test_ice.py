import lightgbm as lgb
import numpy as np
import pytest
from sklearn.inspection import partial_dependence

from flockstep.model.forest.explainer import LibraryExplainer, explainer_for

QUIET = {"n_estimators": 15, "max_depth": 6, "min_child_samples": 5, "verbosity": -1, "n_jobs": 1}


def table(seed):
    rng = np.random.default_rng(seed)
    matrix = rng.normal(size=(700, 5))
    matrix[:, 1] = rng.integers(0, 40, 700)
    matrix[:, 4] = 0
    y = matrix[:, 0] * matrix[:, 2] + matrix[:, 1] % 3 + matrix[:, 3]
    matrix[rng.random(700) < 0.1, 0] = np.nan
    return matrix, y


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_curves_and_their_mean_equal_scikit_learns_brute_method():
    matrix, y = table(0)
    model = lgb.LGBMRegressor(**QUIET).fit(matrix, y)
    expected = partial_dependence(model, matrix, [2], kind="both", method="brute")
    explainer = explainer_for(model.booster_.model_to_string())
    curves = explainer.ice_curves(matrix, [2], expected["grid_values"][0][:, None])
    np.testing.assert_allclose(curves[0].T, expected["individual"][0], rtol=0, atol=1e-9)
    np.testing.assert_allclose(curves.mean(axis=2), expected["average"], rtol=0, atol=1e-9)


@pytest.mark.parametrize("columns", [[0], [1], [4], [2, 0, 1], [0, 1, 2, 3, 4]])
@pytest.mark.parametrize("n_classes", [0, 3])
def test_any_columns_and_unsorted_grid_give_the_boosters_own_scores(columns, n_classes):
    matrix, y = table(n_classes)
    model = (lgb.LGBMClassifier if n_classes else lgb.LGBMRegressor)(**QUIET)
    model.fit(matrix, np.digitize(y, [0, 2]) if n_classes else y, categorical_feature=[1])
    grid = np.vstack([matrix[:12, columns], np.full((2, len(columns)), [[np.nan], [99]])])
    expected = []
    for point in grid:
        changed = matrix.copy()
        changed[:, columns] = point
        expected.append(model.booster_.predict(changed, raw_score=True).reshape(len(matrix), -1))
    text = model.booster_.model_to_string()
    for explainer in (explainer_for(text), LibraryExplainer(text)):
        curves = explainer.ice_curves(matrix, columns, grid)
        np.testing.assert_allclose(curves.transpose(1, 2, 0), expected, rtol=0, atol=1e-9)

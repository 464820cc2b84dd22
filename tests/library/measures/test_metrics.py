import numpy as np
import pytest
from sklearn import metrics

from flockstep.model.quick import fit_reference
from flockstep.stats.estimates import Estimate
from flockstep.stats.losses import predictions, prior_scores
from flockstep.stats.metrics import evaluate
from flockstep.stats.rounding import measure_text
from flockstep.tables.schema import Task
from tests.library.problems import problem_of, target_from


def sample(task, rng, n_rows=400):
    """A problem, with the scores of a good model and of a worse one. Scores have ties."""
    signal = rng.normal(size=n_rows)
    problem = problem_of(target_from(signal, task, rng), task)
    slopes = np.array([-1, 0, 1]) if task is Task.MULTICLASS else np.array([1])
    guesses = signal, signal + rng.normal(size=n_rows)
    return problem, *(
        (guess[:, None] * slopes).round(1) + 0.41 * (slopes == 0) for guess in guesses
    )


def by_scikit_learn(problem, scores):
    task, y, ranked = problem.task, problem.y, (scores - prior_scores(problem))[:, 0]
    predicted = predictions(task, scores)
    if task is Task.NUMERIC:
        return {
            "r2": metrics.r2_score(y, predicted),
            "rmse": metrics.root_mean_squared_error(y, predicted),
            "mae": metrics.mean_absolute_error(y, predicted),
        }
    chosen = predicted[:, 0] > 0.5 if task is Task.BINARY else predicted.argmax(axis=1)
    found = {
        "accuracy": metrics.accuracy_score(y, chosen),
        "balanced_accuracy": metrics.balanced_accuracy_score(y, chosen),
        "log_loss": metrics.log_loss(y, predicted),
    }
    if task is Task.MULTICLASS:
        return found | {"f1_macro": metrics.f1_score(y, chosen, average="macro")}
    return found | {
        "f1": metrics.f1_score(y, chosen),
        "roc_auc": metrics.roc_auc_score(y, ranked),
        "average_precision": metrics.average_precision_score(y, ranked),
    }


@pytest.mark.parametrize("task", list(Task))
def test_values_are_scikit_learns(task):
    problem, scores, _ = sample(task, np.random.default_rng(0))
    ours = {key: estimate.value for key, estimate in evaluate(problem, scores).items()}
    assert ours == pytest.approx(by_scikit_learn(problem, scores))


def test_a_model_with_no_features_ranks_exactly_as_chance_does():
    problem = problem_of(np.random.default_rng(0).integers(2, size=203), Task.BINARY)
    found = evaluate(problem, fit_reference(problem, []).scores)
    assert found["roc_auc"].value == pytest.approx(0.5)
    assert found["average_precision"].value == pytest.approx(problem.y.mean())


@pytest.mark.parametrize("paired", [False, True])
@pytest.mark.parametrize("task", list(Task))
def test_errors_match_the_spread_over_new_samples(task, paired):
    rng = np.random.default_rng(0)
    samples = (sample(task, rng) for _ in range(150))
    runs = [
        evaluate(problem, good, less=worse if paired else None) for problem, good, worse in samples
    ]
    for key in runs[0]:
        spread = np.std([run[key].value for run in runs])
        assert np.mean([run[key].error for run in runs]) == pytest.approx(spread, rel=0.2), key


@pytest.mark.parametrize(
    ("name", "value", "error", "text"),
    [
        ("gain", 0.12345, 0.004, ("12.3%", "0.8")),
        ("gain", -0.00001, 0.0005, ("0.00%", "0.10")),
        ("permutation", 0.5, 0.2, ("50%", "39")),
        ("shap", 43726.3, 310.0, ("43,700", "600")),
        ("shap", 0.000123456, 0.000002, ("0.000123", "0.000004")),
        ("mi", 0, 0, ("0", "0")),
    ],
)
def test_numbers_keep_the_digits_that_their_interval_supports(name, value, error, text):
    assert measure_text(name, Estimate(value, error)) == text

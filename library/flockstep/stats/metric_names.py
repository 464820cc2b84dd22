"""The metrics that an owner can choose for the headline. `metrics.py` computes them."""

from dataclasses import dataclass

from flockstep.tables.schema import Task


@dataclass(frozen=True)
class Metric:
    key: str
    label: str
    meaning: str
    higher_is_better: bool = True


ACCURACY = Metric("accuracy", "Accuracy", "The share of rows put in the right class.")
BALANCED = Metric(
    "balanced_accuracy", "Balanced accuracy", "Accuracy, with each class counting equally."
)
LOG_LOSS = Metric(
    "log_loss",
    "Log loss",
    "The mean negative log of the probability given to the true class.",
    False,
)

# The first of each is the default.
METRICS = {
    Task.BINARY: (
        Metric("roc_auc", "ROC AUC", "How often a positive row is ranked above a negative one."),
        Metric(
            "average_precision", "Average precision", "The area under the precision-recall curve."
        ),
        ACCURACY,
        BALANCED,
        Metric("f1", "F1", "The harmonic mean of precision and recall."),
        LOG_LOSS,
    ),
    Task.MULTICLASS: (
        ACCURACY,
        BALANCED,
        Metric("f1_macro", "Macro F1", "F1, with each class counting equally."),
        LOG_LOSS,
    ),
    Task.NUMERIC: (
        Metric("r2", "R²", "The share of the target's variance that the model explains."),
        Metric(
            "rmse",
            "RMSE",
            "The square root of the mean squared error, in the target's units.",
            False,
        ),
        Metric("mae", "MAE", "The mean absolute error, in the target's units.", False),
    ),
}

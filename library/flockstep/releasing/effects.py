"""Wrap a release's final model as a `Fitted`, so that its effects can be computed."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from flockstep.predicting.out_of_fold import Fitted
from flockstep.release.trees import Fields
from flockstep.releasing.fitting import Model, design_from
from flockstep.stats.sampling import Rows

SHAP_WORK = 25_000_000  # rows times the forest's splits
FEWEST_ROWS = 128


@dataclass(frozen=True, eq=False)
class Sampled(Fitted):
    """One model predicts every row, and only the sampled rows have scores."""

    most_rows: int = FEWEST_ROWS

    @cached_property
    def fold_of(self) -> NDArray[np.intp]:
        return np.zeros(len(self.scores), np.intp)

    @cached_property
    def sample(self) -> Rows:
        return super().sample[: self.most_rows]


def sampled(model: Model) -> Sampled:
    """The larger the model, the fewer rows are sampled, to bound the time for SHAP."""
    from flockstep.model.forest.explainer import explainer_for

    problem, final = model.problem, model.final
    design = design_from(len(problem.y), model.features, [f.training for f in model.features])
    splits = int((Fields(final.text).numbers("num_leaves") - 1).sum())
    explainer = explainer_for(final.text)
    scores = np.full((design.n_rows, len(final.base)), np.nan)
    most = max(SHAP_WORK // (splits or 1), FEWEST_ROWS)
    fitted = Sampled(problem, design, [explainer], final.base[None], scores, most_rows=most)
    scores[fitted.sample] = final.base + explainer.raw_scores(design.matrix(0, fitted.sample))
    return fitted

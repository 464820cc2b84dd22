"""The project's model, explained."""

from typing import TYPE_CHECKING

from flockstep.client.connection import Remote
from flockstep.notebook.explanation import as_explanation

if TYPE_CHECKING:
    import shap


class Explaining(Remote):
    def explanation(self) -> "shap.Explanation":
        """Out-of-fold SHAP values by accepted feature, for shap's own plots.

        `values` is (rows, features), with a last axis of classes if there are more than two. They
        are in the target's units, or in log-odds. Of a large table they cover a sample of at most
        2,000 rows, and `instance_names` has each row's position in `rows()`.

        Examples
        --------
        >>> explanation = project.explanation()
        >>> sorted(explanation.feature_names)
        ['Area', 'age', 'district']
        >>> shap.plots.beeswarm(explanation)  # doctest: +SKIP
        """
        while "values" not in (answer := self._api.get(f"{self._path}/workbench/shap/")):
            self._api.wait(answer, "The model was not prepared.")
        return as_explanation(answer)

"""The project's model, explained."""

from typing import TYPE_CHECKING

import numpy as np

from flockstep.client.connection import Remote
from flockstep.errors import FlockstepError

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
        try:
            import shap
        except ImportError:
            raise FlockstepError("An explanation needs shap: pip install shap") from None

        while "values" not in (answer := self._api.get(f"{self._path}/workbench/shap/")):
            self._api.wait(answer, "The model was not prepared.")
        values, base = np.array(answer["values"]), np.array(answer["base"])
        several = len(answer["outputs"]) > 1
        return shap.Explanation(
            values if several else values[..., 0],
            base_values=base if several else base[:, 0],
            data=np.array(answer["data"], float),
            display_data=np.array(answer["texts"], object),
            feature_names=answer["features"],
            output_names=answer["outputs"] if several else None,
            instance_names=answer["positions"],
        )

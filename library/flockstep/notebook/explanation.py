"""SHAP values in the form that shap's own plots take."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from flockstep.errors import FlockstepError

if TYPE_CHECKING:
    import shap


def as_explanation(answer: Mapping[str, Any]) -> "shap.Explanation":
    """`answer` has the fields of `flockstep.predicting.shap_values.ShapValues`."""
    try:
        import shap
    except ImportError:
        raise FlockstepError("An explanation needs shap: pip install shap") from None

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

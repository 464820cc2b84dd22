"""Whether people expect the prediction to rise or fall as a feature increases."""

import ast
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache

from flockstep.tables.schema import Task
from flockstep_explain.workbench.models import Expectation, Trend
from flockstep_features.models import Feature

Trends = dict[int, str]  # "up" or "down", by the model's output


def expectations_of(features: Sequence[Feature], task: str) -> dict[int, Trends]:
    """By feature id: what was set on the page, or else what the source declares."""
    trends = {(f.pk, 0): _declared_trend(f.source) for f in features if task != Task.MULTICLASS}
    saved = Expectation.objects.filter(feature__in=features).order_by("output")
    trends |= {(one.feature_id, one.output): one.trend for one in saved}
    found: dict[int, Trends] = defaultdict(dict)
    for (pk, output), trend in trends.items():
        if trend:
            found[pk][output] = trend
    return dict(found)


@lru_cache(maxsize=1024)
def _declared_trend(source: str) -> str:
    """The last literal `options={"expect": ...}` in the source, which is parsed but not run."""
    declared = [
        (value.lineno, str(value.value))
        for node in (ast.walk(ast.parse(source)) if "expect" in source else ())
        if isinstance(node, ast.keyword) and node.arg == "options"
        if isinstance(node.value, ast.Dict)
        for key, value in zip(node.value.keys, node.value.values, strict=True)
        if isinstance(key, ast.Constant) and key.value == "expect"
        if isinstance(value, ast.Constant) and value.value in Trend.values
    ]
    return max(declared, default=(0, ""))[1]

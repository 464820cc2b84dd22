"""The direction that a feature is expected to act in, and the source that reverses its scale."""

import ast
import json
from collections.abc import Sequence
from functools import lru_cache

from flockstep_explain.workbench.models import Expectation, Trend
from flockstep_features.models import Feature
from flockstep_platform.tables.schema import Task


def expectations_of(features: Sequence[Feature], task: str) -> dict[int, Expectation]:
    """By feature id: what was set on the page, or else what the source declares."""
    found = {
        feature.pk: Expectation(trend=trend)
        for feature in features
        if task != Task.MULTICLASS and (trend := _declared_trend(feature.source))
    }
    found |= {saved.feature_id: saved for saved in Expectation.objects.filter(feature__in=features)}
    return {pk: expectation for pk, expectation in found.items() if expectation.trend}


def reversed_source(feature: Feature, *, ends: float | None, trend: str) -> str:
    """The feature, turned around. `ends` is its lowest plus highest value; None for a boolean."""
    if feature.source:
        inner = _feature_variable(feature.source)
        start = feature.source.rstrip()
        input_, steps = f"{inner}.input", f"[{inner}.transformer, reverse]"
    else:
        inner, start = "feature", "from flockstep import Feature"
        input_, steps = _literal(feature.inputs[0]), "reverse"
    body = '~values.astype("boolean")' if ends is None else f"{ends:.12g} - values"
    return (
        f"{start}\n\n\n"
        f"def reverse(values):\n    return {body}\n\n\n"
        f"{inner} = Feature(\n"
        f"    input={input_},\n"
        f"    transformer={steps},\n"
        f"    name={_literal(f'{feature.name} (reversed)')},\n"
        f"    description={_literal(f'{feature.name}, with its scale turned around.')},\n"
        + (f'    options={{"expect": "{trend}"}},\n' if trend else "")
        + ")\n"
    )


@lru_cache(maxsize=1024)
def _declared_trend(source: str) -> str:
    """The last `options={"expect": ...}` that is written out. The source is read, never run."""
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


def _feature_variable(source: str) -> str:
    names = [
        ast.unparse(node.targets[0])
        for node in ast.parse(source).body
        if isinstance(node, ast.Assign) and isinstance(node.value, ast.Call)
        if ast.unparse(node.value.func).endswith("Feature")
    ]
    return names[-1] if names else "feature"


def _literal(text: str) -> str:
    return json.dumps(text, ensure_ascii=False)

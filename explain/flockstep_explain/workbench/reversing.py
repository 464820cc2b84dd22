"""Write the source of a feature that reverses another feature's scale."""

import ast
import json
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import is_datetime64_any_dtype, is_numeric_dtype

from flockstep.errors import InputError
from flockstep.model.design import Floats
from flockstep.tables.wording import spell
from flockstep.vocabulary.notation import Notation
from flockstep.vocabulary.terms import Term
from flockstep_explain.workbench.analysis.grids import date_text, places_of
from flockstep_features.models import Feature

FAR_OUT = 3  # interquartile ranges beyond a quartile


def reversed_source(feature: Feature, term: Term, values: "pd.Series[Any]", trend: str) -> str:
    """`values` are reversed. They are what pages show for the feature: a column, or its output."""
    is_single = len(term.notations) == 1 and values.notna().any()
    turned = _turned(values.dropna(), term.notation) if is_single else None
    if turned is None:
        raise InputError(f"“{term.name}” has no single scale from low to high to reverse.")
    formula, how = turned
    if term.columns:
        inner, start = "feature", "import pandas as pd\n\nfrom flockstep import Feature"
        input_, steps, first = _literal(term.columns[0]), "reverse", ""
    else:
        inner = _feature_variable(feature.source)
        start = f"{feature.source.rstrip()}\n\nimport pandas as pd"
        input_, steps = f"{inner}.input", f"[{inner}.transformer, reverse]"
        first = "    values = pd.DataFrame(values).iloc[:, 0]  # the steps may give an array\n"
    return (
        f"{start}\n\n\n"
        f"def reverse(values):\n{first}    return {formula}\n\n\n"
        f"{inner} = Feature(\n"
        f"    input={input_},\n"
        f"    transformer={steps},\n"
        f"    name={_literal(f'{term.name} ({how})')},\n"
        f"    description={_literal(f'{term.name}, with its scale reversed.')},\n"
        + (f'    options={{"expect": "{trend}"}},\n' if trend else "")
        + ")\n"
    )


def usual_ends(numbers: Floats) -> tuple[float, float]:
    """The minimum and maximum, ignoring outliers such as 999 for "unknown"."""
    distinct = np.unique(numbers[np.isfinite(numbers)])
    if len(distinct) > 2:
        quarter = -(-(len(distinct) - 1) // 4)
        low, high = distinct[quarter], distinct[-1 - quarter]
        reach = FAR_OUT * max(high - low, np.diff(distinct).min())
        distinct = distinct[(distinct >= low - reach) & (distinct <= high + reach)]
    return float(distinct[0]), float(distinct[-1])


def _turned(known: "pd.Series[Any]", notation: Notation) -> tuple[str, str] | None:
    """The formula that reverses the values, and a name for it. None if they have no order."""
    if is_datetime64_any_dtype(known):
        last = date_text(usual_ends(places_of(known))[1])
        span = f'pd.Timestamp("{last}") - values.dt.tz_localize(None)'
        return f"({span}) / pd.Timedelta(days=1)", f"days before {last}"
    shown = notation.axis(known)
    if is_numeric_dtype(shown):
        return f"{sum(usual_ends(places_of(known))):.12g} - values", "reversed"
    if not isinstance(shown.dtype, pd.CategoricalDtype):
        return None
    if is_numeric_dtype(known.convert_dtypes()):
        return '~values.astype("boolean")', "reversed"
    pairs = [f"{_literal(spell(word))}: {not notation.truth(word)}" for word in known.unique()]
    return f'values.map({{{", ".join(sorted(pairs))}}}).astype("boolean")', "reversed"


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

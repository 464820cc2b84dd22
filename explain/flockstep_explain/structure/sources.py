"""Write a component, a clustering or a group as a feature file, with its numbers as literals."""

import json
from collections.abc import Mapping, Sequence

from flockstep_explain.structure.variables import Variable

STANDARD = '''def standard(values, mean, deviation):
    """A missing value counts as the mean."""
    return ((values.astype(float) - mean) / deviation).replace([np.inf, -np.inf], 0).fillna(0)
'''


def component_source(
    variables: Sequence[Variable],
    *,
    means: Sequence[float],
    spreads: Sequence[float],
    weights: Sequence[float],
    name: str,
    description: str,
) -> str:
    terms = zip(weights, _standardised(variables, means, spreads), strict=True)
    lines = [
        f"        {'-' if weight < 0 else '+'} {abs(weight)} * {term}" for weight, term in terms
    ]
    lines[0] = lines[0].replace("+ ", "", 1) if weights[0] >= 0 else lines[0].replace("- ", "-", 1)
    code = "def compute(rows):\n    return (\n" + "\n".join(lines) + "\n    )\n"
    return _file(["import numpy as np\n"], [STANDARD, code], variables, name, description)


def clusters_source(
    variables: Sequence[Variable],
    *,
    means: Sequence[float],
    spreads: Sequence[float],
    centres: Mapping[str, Sequence[float]],
    name: str,
    description: str,
) -> str:
    table = (
        "# In standard deviations from the mean, in the order of the columns below.\nCENTRES = {\n"
        + "".join(f"    {_text(label)}: {list(centre)},\n" for label, centre in centres.items())
        + "}\n"
    )
    code = (
        'def compute(rows):\n    """The name of the nearest centre."""\n    columns = [\n'
        + "".join(f"        {term},\n" for term in _standardised(variables, means, spreads))
        + "    ]\n"
        "    points = np.column_stack(columns)\n"
        "    distances = [((points - centre) ** 2).sum(axis=1) for centre in CENTRES.values()]\n"
        "    return np.array(list(CENTRES))[np.argmin(distances, axis=0)]\n"
    )
    return _file(["import numpy as np\n"], [table, STANDARD, code], variables, name, description)


def group_source(variables: Sequence[Variable], *, join: str, name: str, description: str) -> str:
    answers = [f'{_read(variable)}.astype("boolean")' for variable in variables]
    formula = f"\n        {'&' if join == 'and' else '|'} ".join(answers)
    code = (
        "def compute(rows):\n"
        '    """It is unknown only when a missing answer could change it."""\n'
        f"    return (\n        {formula}\n    )\n"
    )
    return _file([], [code], variables, name, description)


def _standardised(
    variables: Sequence[Variable], means: Sequence[float], spreads: Sequence[float]
) -> list[str]:
    return [
        f"standard({_read(variable)}, {_short(mean, spread)}, {spread})"
        for variable, mean, spread in zip(variables, means, spreads, strict=True)
    ]


def _short(mean: float, spread: float) -> float:
    """The mean, with the fewest digits that keep it within 0.0001 standard deviations."""
    rounded = (float(f"{mean:.{figures}g}") for figures in range(1, 18))
    return next(short for short in rounded if abs(short - mean) <= spread / 10_000)


def _read(variable: Variable) -> str:
    column = f"rows[{_text(variable.source.name)}]"
    if not variable.levels:
        return column
    return f"{column}.map({_text({level: i for i, level in enumerate(variable.levels)})})"


def _file(
    imports: list[str], code: list[str], variables: Sequence[Variable], name: str, description: str
) -> str:
    inputs = "".join(f"        {_text(variable.source.name)},\n" for variable in variables)
    feature = (
        "feature = Feature(\n"
        f"    input=[\n{inputs}    ],\n"
        "    transformer=compute,\n"
        f"    name={_text(name)},\n"
        f"    description={_text(description)},\n"
        ")\n"
    )
    return "\n\n".join(["".join([*imports, "from flockstep import Feature\n"]), *code, feature])


def _text(value: object) -> str:
    """A Python literal, whatever quotes or line breaks a name holds."""
    return json.dumps(value, ensure_ascii=False)

"""Ideas for features, and the files that they become."""

import re
import textwrap
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING

from flockstep.eng.learner import Learner
from flockstep.model.design import Column
from flockstep.notebook.values import bracketed, constructor_call, plain_data
from flockstep.scout.names import capitalised
from flockstep.tables.wording import shorten

if TYPE_CHECKING:
    from flockstep.scout.terms import Term

MAX_NAME = 100
TEXT_WIDTH = 76
_STRING = re.compile(r"""("(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')""")


@dataclass(frozen=True)
class Suggestion:
    """An ordinary feature file, with its name, description and inputs."""

    name: str
    why: str
    source: str
    inputs: tuple[str, ...]
    readable: bool


@dataclass(frozen=True)
class Idea:
    """A candidate feature."""

    name: str
    why: str
    inputs: tuple[str, ...]
    # An expression in `rows`, an unfitted transformer, or None for the inputs as they are.
    recipe: str | Learner | None
    # Its values on the search's rows, if already known. Otherwise they come from fitting `recipe`.
    columns: tuple[Column, ...] = ()
    term: "Term | None" = None  # the same, if it can be a part of a formula


def written(ideas: Iterable[Idea], spell: Callable[[str], str]) -> list[Suggestion]:
    """A file for each, with a unique name. `spell` gives the Python that names an input."""
    found, seen = [], Counter[str]()
    for idea in ideas:
        name = shorten(capitalised(idea.name), MAX_NAME)
        seen[name] += 1
        found.append(_written(idea, name if seen[name] == 1 else f"{name} ({seen[name]})", spell))
    return found


def _written(idea: Idea, name: str, spell: Callable[[str], str]) -> Suggestion:
    why, recipe = capitalised(idea.why), idea.recipe
    inputs = bracketed("[", map(spell, idea.inputs), "]")
    if len(idea.inputs) == 1 and not isinstance(recipe, str):
        inputs = spell(idea.inputs[0])
    arguments, function, eng = [f"input={inputs}"], "", ""
    if isinstance(recipe, str):
        function = f"\ndef compute(rows):\n{textwrap.indent(f'return {recipe}', '    ')}\n\n\n"
        arguments.append("transformer=compute")
    elif recipe is not None:
        eng = f"from flockstep.eng import {type(recipe).__name__}\n"
        arguments.append(f"transformer={constructor_call(literal, recipe)}")
    arguments += [f"name={literal(name)}", f"description={_wrapped(why)}"]

    code = _STRING.sub("", function + inputs)
    eng = "from flockstep.eng import Distance\n" if "Distance(" in code else eng
    numpy = "import numpy as np\n\n" if "np." in code else ""
    names = [word for word in ("Events", "Feature", "Lookup") if f"{word}(" in f"{code} Feature("]
    body = textwrap.indent("".join(f"{argument},\n" for argument in arguments), "    ")
    imports = f"{numpy}from flockstep import {', '.join(names)}\n{eng}"
    source = f"{imports}\n{function}feature = Feature(\n{body})\n"
    return Suggestion(name, why, source, idea.inputs, getattr(recipe, "readable", True))


def literal(value: object) -> str:
    """Python for some plain data, whatever quotes or line breaks it holds, or a class's name."""
    return value.__name__ if isinstance(value, type) else str(plain_data(literal, value))


def _wrapped(text: str) -> str:
    lines = textwrap.wrap(
        text, TEXT_WIDTH, drop_whitespace=False, replace_whitespace=False, expand_tabs=False
    )
    if len(lines) == 1:
        return literal(text)
    return "(\n" + "".join(f"    {literal(line)}\n" for line in lines) + ")"

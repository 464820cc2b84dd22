"""Choose how each feature is shown: by the columns that it reads, or by its own output."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import pandas as pd
from pandas.api.types import is_numeric_dtype

from flockstep.vocabulary import recognition
from flockstep.vocabulary.notation import Notation
from flockstep.vocabulary.terms import Concept, Term

SAMPLE_ROWS = 3000  # enough to recognise a feature by


@dataclass(frozen=True)
class Shape:
    """What was recognised from a feature's values. With `as_inputs`, its inputs are shown."""

    as_inputs: bool
    one_hot: bool
    outputs: tuple[Notation, ...]


def shape_of(inputs: pd.DataFrame | None, output: pd.DataFrame) -> Shape:
    """`inputs` and `output` have the same rows. Pass None if an input is a text or a picture."""
    as_inputs = inputs is not None and recognition.shows_as_inputs(inputs, output)
    one_hot = recognition.is_one_hot(output)
    names = [str(name) for name in output.columns]
    names = recognition.without_stem(names) if one_hot else names
    flags = [recognition.is_yes_no(values) for _, values in output.items()]
    outputs = [
        Notation(name, yes_no=flag, quantity=is_numeric_dtype(dtype) and not flag)
        for name, flag, dtype in zip(names, flags, output.dtypes, strict=True)
    ]
    return Shape(as_inputs, one_hot, tuple(outputs))


def term_of(
    feature: int,
    name: str,
    inputs: Mapping[str, Notation],
    shape: Shape | None,
    *,
    label: str = "",
    unit: str = "",
    display: tuple[str, Notation] | None = None,
) -> Term:
    """An unchanged column has no `shape`. The keyword arguments are the owner's wording."""
    if shape and (unit or not shape.as_inputs):
        outputs = tuple(replace(output, unit=unit) for output in shape.outputs)
        return Term(feature, label or name, outputs, one_hot=shape.one_hot, display=display)
    notations = tuple(inputs.values())
    shown = label or (notations[0].name if len(notations) == 1 else name)
    return Term(feature, shown, notations, tuple(inputs), display=display)


def told_apart(terms: Sequence[Term], code_names: Mapping[int, str]) -> tuple[Term, ...]:
    """Where terms share a name, add the feature's own name to those that are written in code."""
    uses = Counter(term.name for term in terms)
    return tuple(
        replace(term, name=f"{term.name} ({own})")
        if uses[term.name] > 1 and (own := code_names.get(term.feature, term.name)) != term.name
        else term
        for term in terms
    )


def one_hot_concepts(blocks: Mapping[str, list[str]], features: Mapping[str, int]) -> list[Concept]:
    """A concept for each block of one-hot columns. `features` has each column's feature id."""
    return [
        Concept(stem, tuple(features[n] for n in names), tuple(n[len(stem) + 1 :] for n in names))
        for stem, names in blocks.items()
    ]

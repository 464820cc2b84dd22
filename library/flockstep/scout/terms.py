"""Terms, and arithmetic on them. A term is a numeric column with its name and its pandas code."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from flockstep.model.design import Column, Floats
from flockstep.scout.suggestions import Idea
from flockstep.scout.units import Measure, measure_of

MAY_OVERFLOW = 1e15  # a product of integers above this is computed in floats


@dataclass(frozen=True, eq=False)
class Term:
    name: str
    why: str
    code: str  # an expression in `rows`
    inputs: tuple[str, ...]
    values: Floats
    unit: str = ""  # if it is known for sure
    called: str = ""  # the words that show what it measures, if not its name
    parts: int = 1  # how many terms arithmetic has joined in it

    @cached_property
    def measure(self) -> Measure:
        return measure_of(self.called or self.name, self.values, self.unit)

    @property
    def idea(self) -> Idea:
        column = Column((self.values,), categorical=False)
        return Idea(self.name, self.why, self.inputs, self.code, (column,), self)


def ratio(a: Term, b: Term) -> Term:
    why = "How much {} there is for each unit of {}, which trees need many splits to find."
    values = a.values / np.where(b.values == 0, np.nan, b.values)
    unit = f"{a.measure.unit or a.name} per {b.measure.unit or b.name}"
    return _joined(a, b, "{} per {}", why, "{} / {}.replace(0, np.nan)", values, unit)


def product(a: Term, b: Term) -> Term:
    why = "The effect of {} depends on {}, so the two are multiplied."
    values = a.values * b.values
    is_huge = np.any(np.abs(values) > MAY_OVERFLOW)
    code = "{}.astype(float) * {}" if is_huge else "{} * {}"
    unit = f"{a.measure.unit or a.name} times {b.measure.unit or b.name}"
    return _joined(a, b, "{} times {}", why, code, values, unit)


def total(a: Term, b: Term) -> Term:
    why = "The total of {} and {} matters, however it is divided between them."
    return _joined(a, b, "{} plus {}", why, "{} + {}", a.values + b.values, a.measure.unit)


def difference(a: Term, b: Term, unit: str = "") -> Term:
    why = "The gap between {} and {} matters, as well as each by itself."
    values = a.values - b.values
    return _joined(a, b, "{} minus {}", why, "{} - {}", values, unit or a.measure.unit)


def _joined(a: Term, b: Term, name: str, why: str, code: str, values: Floats, unit: str) -> Term:
    names = [f"({term.name})" if term.parts > 1 else term.name for term in (a, b)]
    return Term(
        name=name.format(*names),
        why=why.format(*names),
        code=code.format(*(f"({term.code})" if term.parts > 1 else term.code for term in (a, b))),
        inputs=tuple(dict.fromkeys(a.inputs + b.inputs)),
        values=values,
        unit=unit,
        called=" ".join(sorted(a.measure.words & b.measure.words)) or "formula",
        parts=a.parts + b.parts,
    )

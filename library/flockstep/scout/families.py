"""Sums, counts and trends over columns whose names show that they belong together."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
import pandas as pd

from flockstep import eng
from flockstep.notebook.values import bracketed
from flockstep.scout.names import listed, words_of
from flockstep.scout.suggestions import Idea, literal
from flockstep.scout.survey import Survey
from flockstep.scout.terms import Term
from flockstep.scout.units import Role, are_of_like_size, can_divide
from flockstep.tables.schema import Kind

Family = tuple[str, ...]

MIN_MEMBERS = 3
MAX_MEMBERS = 100
MAX_FAMILIES = 12  # of amounts, and of questions
FEW_ANSWERS = 5
SIDES = (("length", "width", "height", "depth", "thickness"), ("x", "y", "z"))
# For each DataFrame method: its name in plain words, and why it may matter.
_EXTREMES = {
    "max": ("highest", "one high value can count for more than the rest"),
    "min": ("lowest", "one low value can count for more than the rest"),
    "std": ("spread", "steady rows can differ from uneven ones"),
}


def family_sums(survey: Survey) -> list[Term]:
    why = "The total of {}, as it can count for more than any one of them."
    sums = {one: survey.table[list(one)].sum(axis=1, min_count=1) for one in _amounts(survey)}
    return [
        _across(survey, family, "sum of {}", why, "sum(axis=1, min_count=1)", values)
        for family, values in sums.items()
    ]


def volumes(survey: Survey) -> Iterator[Term]:
    """The product of three sides, such as length, width and height."""
    for sides in SIDES:
        found: dict[tuple[str, ...], dict[str, Term]] = defaultdict(dict)
        for name, term in survey.numbers.items():
            named = [word for word in words_of(name) if word in sides]
            if len(named) == 1 and can_divide(term.measure):
                found[tuple(w for w in words_of(name) if w not in sides)][named[0]] = term
        for terms in found.values():
            if len(three := [terms[side] for side in sides if side in terms][:3]) == 3:
                label = listed([term.name for term in three])
                inputs = tuple(term.inputs[0] for term in three)
                why = f"The product of {label}: a size that no one side shows."
                yield Term(
                    name=f"volume from {label}",
                    why=why,
                    code=f"{_columns(survey, inputs)}.astype(float).prod(axis=1, skipna=False)",
                    inputs=inputs,
                    values=np.prod([term.values for term in three], axis=0),
                    unit="volume",
                )


def family_ideas(survey: Survey) -> Iterator[Idea]:
    """Every summary of a family but its sum: highest, lowest, spread, counts and trend."""
    for family in filter(_is_series, _amounts(survey)):
        values = survey.table[list(family)]
        for method, (word, reason) in _EXTREMES.items():
            why = f"The {word} of {{}}, as {reason}."
            found = getattr(values, method)(axis=1)
            yield _across(survey, family, f"{word} of {{}}", why, f"{method}(axis=1)", found).idea
        name, why = "how many of {} are above 0", "The number of values above 0 among {}."
        yield _across(survey, family, name, why, "gt(0).sum(axis=1)", values.gt(0).sum(axis=1)).idea
        why = f"The average rise from one to the next of {_label(survey, family)}."
        yield Idea(f"trend of {_label(survey, family)}", why, family, eng.Trend())
    for family, answers in _questions(survey):
        for answer in answers:
            shown = str(answer).replace("{", "{{").replace("}", "}}")
            name, why = f"how many of {{}} are {shown}", f"How often {shown} comes up across {{}}."
            found = survey.table[list(family)].eq(answer).sum(axis=1)
            yield _across(
                survey, family, name, why, f"eq({literal(answer)}).sum(axis=1)", found
            ).idea


def _across(
    survey: Survey, family: Family, name: str, why: str, call: str, values: pd.Series
) -> Term:
    label = _label(survey, family)
    shared = set.intersection(*(set(words_of(member)) for member in family))
    return Term(
        name=name.format(label),
        why=why.format(label),
        code=f"{_columns(survey, family)}.{call}",
        inputs=family,
        values=values.to_numpy(np.float64, na_value=np.nan),
        unit=survey.names.units.get(family[0], ""),
        called=" ".join(word for word in words_of(family[0]) if word in shared),
    )


def _columns(survey: Survey, family: Family) -> str:
    return bracketed("rows[[", map(survey.spell, family), "]]")


def _label(survey: Survey, family: Family) -> str:
    """ "PAY 1 to PAY 6" for a series, and "day, evening and night charge" for the rest."""
    labels = [survey.names.of(name) for name in family]
    if _is_series(family):
        return f"{labels[0]} to {labels[-1]}"
    words = [label.split() for label in labels]
    most = min(map(len, words)) - 1
    head = _shared([one[:most] for one in words])
    tail = _shared([one[::-1][: most - len(head)] for one in words])[::-1]
    own = [" ".join(one[len(head) : len(one) - len(tail)]) for one in words]
    return " ".join([*head, listed(own), *tail])


def _shared(lists: list[list[str]]) -> list[str]:
    """The words with which every list begins."""
    shared = []
    for words in zip(*lists, strict=False):
        if len(set(words)) > 1:
            break
        shared.append(words[0])
    return shared


def _amounts(survey: Survey) -> list[Family]:
    """Families of numbers with one unit and of similar size."""
    by_unit = defaultdict(list)
    for name, term in survey.numbers.items():
        if term.measure.role is Role.AMOUNT:
            by_unit[term.measure.unit].append(name)
    found = (family for names in by_unit.values() for family in _families(survey, names))
    return [f for f in found if are_of_like_size([survey.numbers[name].measure for name in f])]


def _questions(survey: Survey) -> Iterator[tuple[Family, list[Any]]]:
    """Families with the same few answers, and the answers that are worth counting."""
    by_answers = defaultdict(list)
    for name in survey.of_kind(Kind.BOOLEAN, Kind.CATEGORY, Kind.NUMBER):
        if survey.levels[name] <= (2 if survey.kinds[name] is Kind.NUMBER else FEW_ANSWERS):
            by_answers[tuple(sorted(survey.table[name].dropna().unique().tolist()))].append(name)
    for answers, names in by_answers.items():
        for family in _families(survey, names):
            yield family, list(answers[-1:] if len(answers) == 2 else answers)


def _families(survey: Survey, names: Iterable[str]) -> list[Family]:
    """Names that differ only in a number or in one word, or that begin or end alike."""
    found: dict[tuple[str, ...], list[str]] = defaultdict(list)
    for name in names:
        words = words_of(name)
        keys = [(*words[:at], "*", *words[at + 1 :]) for at in range(len(words))]
        if len(words) > 1 and not any(word.isdigit() for word in words):
            keys += [(words[0], "…"), ("…", words[-1])]
        for key in keys if len(words) > 1 else ():
            found[key].append(name)
    places = {name: place for place, name in enumerate(survey.kinds)}
    families = (
        tuple(sorted(members, key=lambda name: (_numbers_in(name), places[name])))
        for key, members in found.items()
        if MIN_MEMBERS <= len(members) <= MAX_MEMBERS and not "".join(key).strip("*").isdigit()
    )
    return list(dict.fromkeys(families))[:MAX_FAMILIES]


def _numbers_in(name: str) -> list[int]:
    return [int(word) for word in words_of(name) if word.isdecimal()]


def _is_series(family: Family) -> bool:
    return len({tuple(w for w in words_of(name) if not w.isdigit()) for name in family}) == 1

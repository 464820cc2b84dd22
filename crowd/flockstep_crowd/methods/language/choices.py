"""Find the clusters that are one topic with several values, and draft a choice among them.

The values must be of one kind, so that they exclude each other: colours, counts, sizes, shapes or
directions. With only two of them, a yes/no question does as well.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import takewhile

from flockstep_crowd.methods.language import grammar, words
from flockstep_crowd.methods.language.traits import same_word, trait_of
from flockstep_crowd.methods.language.words import listed

_FEWEST_VALUES, _MOST_VALUES = 3, 6
_COVERED = 0.4  # the share of a cluster's phrases that must give one of the values
_RARE = 0.03


@dataclass(frozen=True)
class Choice:
    text: str
    options: tuple[str, ...]  # the last is for every other value


@dataclass(frozen=True)
class _Kind:
    values: frozenset[str]
    question: str  # {be} and {it} stand for "is" and "it", or "are" and "the wings"
    other: str


_COUNT = _Kind(frozenset(["none", *grammar.NUMBERS]), "", "Another number")
_KINDS = (
    _Kind(
        words.COLOURS - {"light", "dark", "gray"},
        "What colour {be} {it}, mainly?",
        "Another colour",
    ),
    _Kind(listed("small medium large"), "What size {be} {it}?", "None of these"),
    _Kind(
        listed(
            "round pointed flat square oval blunt triangular rectangular curved straight conical"
        ),
        "What shape {be} {it}?",
        "Another shape",
    ),
    _Kind(listed("left right forward away up down"), "Which way {be} {it} facing?", "Another way"),
)
_NOT_A_PART = listed("colour shape size side view direction camera viewer front")
_FACING = re.compile(r"\b(?:fac|point|look|head|turn)(?:ing|es|s|ed)\b")


def draft_choice(phrases: Sequence[str], *, thing: Collection[str] = ()) -> Choice | None:
    """`thing` has the words for the item itself."""
    said = [found for phrase in phrases if (found := _value_in(phrase, tuple(thing)))]
    if not said:
        return None
    [((kind, part), _)] = Counter((kind, part) for kind, part, _ in said).most_common(1)
    counts = Counter(value for *topic, value in said if topic == [kind, part])
    values = [v for v, n in counts.most_common(_MOST_VALUES) if n >= _RARE * counts.total()]
    if len(values) < _FEWEST_VALUES or counts.total() < _COVERED * len(phrases):
        return None
    if kind is _COUNT:
        values.sort(key=["none", *grammar.NUMBERS].index)
        text = f"How many {grammar.plural(part)} does it have?"
    else:
        values.sort(key=lambda value: {"small": 1, "medium": 2, "large": 3}.get(value, 0))
        be = "are" if part and grammar.is_plural(part) else "is"
        text = kind.question.format(be=be, it=f"the {part}" if part else "it")
    return Choice(text, (*(value.capitalize() for value in values), kind.other))


@lru_cache(maxsize=50_000)
def _value_in(phrase: str, thing: tuple[str, ...]) -> tuple[_Kind, str, str] | None:
    """The kind of value, the part that has it (nothing for the whole item), and the value."""
    trait = trait_of(phrase)
    found = [same_word(word) for word in re.findall(r"[^\W_]+", trait.text.casefold())]
    nouns = [
        word
        for word in found
        if grammar.is_noun(word)
        and not grammar.is_doing(word)
        and word not in thing
        and words.singular(word) not in _NOT_A_PART
        and not any(word in kind.values for kind in _KINDS)
    ]
    if trait.denied:
        is_bare = len(nouns) == 1 and set(found) - grammar.CLOSED == set(nouns)
        return (_COUNT, grammar.singular(nouns[0]), "none") if is_bare else None
    counts = [word for word in found if word in _COUNT.values]
    if len(counts) == 1 and nouns and "than" not in found:
        after = found[found.index(counts[0]) + 1 :]
        counted = [w for w in takewhile(lambda w: w not in grammar.CLOSED, after) if w in nouns]
        return (_COUNT, grammar.singular(counted[-1]), counts[0]) if counted else None
    for kind in _KINDS:
        values = [word for word in found if word in kind.values]
        if values and ("facing" not in kind.question or _FACING.search(trait.text)):
            return kind, nouns[-1] if nouns else "", values[0]
    return None

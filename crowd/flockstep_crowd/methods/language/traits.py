"""The trait behind a phrase, said of one item and in the positive.

"not as hairy", "hairier" and "very hairy" all come to "hairy", and the first denies it.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from functools import lru_cache

from flockstep_crowd.methods.language import grammar, scripts, words

_CONTRACTIONS = {r"can'?t|cannot": "can", "won't": "will", "ain'?t": "is"}
_NEGATION = re.compile(
    r"n't\b|(?:(?<=\bdoes)|(?<=\bdid)|(?<=\bis)|(?<=\bare)|(?<=\bwas)|(?<=\bhas)|(?<=\bdo))nt\b"
    r"|\b(?:not|never) (?!only)(?:(?:as|so|that) )?|\bnon[- ]|\bno (?!one\b|more than|less than)"
    r"|^(?:without|lacks?|lacking|lack of|absence of) (?:any )?",
    re.IGNORECASE,
)
_DEGREE = re.compile(
    r"\b(?:very|really|too|quite|so|a bit|a little(?= \w+er\b)|rather|fairly|slightly"
    r"|somewhat|super|pretty(?= \w+$)|extremely|kind of|sort of"
    r"|(?:much|way|far|a lot)(?= more| less| \w+er\b)) "
    r"|^(?:with|only|(?:can|could) see|see)(?: any)? |\bany ",
    re.IGNORECASE,
)
# What a trait is said to lead to can't be seen in the item.
_FORECAST = re.compile(
    r"(?<=\w) (?:(?:is|are|will|often|usually|generally|much|more|less|most|very) )*"
    r"(?:(?:un)?likely|tends? to|leads? to|results? in|indicates?|(?:comes?|falls?) under)\b.*"
)
_MORE_OR_LESS = re.compile(r"\b(?:(more)|less|fewer) ((?:\S+ ?){1,3})")
_SYNONYMS = (
    "large big huge, small little tiny, grey gray, colour color, pointed pointy sharp, "
    "round rounded, hairy furry fuzzy fluffy, thin slim narrow skinny, one single 1, "
    "two twin double dual 2, three triple 3, four 4, five 5, six 6, seven 7, eight 8"
)
_SAME = {word: group[0] for group in map(str.split, _SYNONYMS.split(",")) for word in group}


@dataclass(frozen=True)
class Trait:
    text: str
    denied: bool


@lru_cache(maxsize=50_000)
def trait_of(phrase: str) -> Trait:
    text = " ".join(phrase.replace("’", "'").split()).strip(" .!?")
    if scripts.is_foreign(text):
        return Trait(text, scripts.is_denial(text))
    first = text.partition(" ")[0]
    if first.istitle() and grammar.is_known(first):
        text = text[0].lower() + text[1:]
    for contraction, verb in _CONTRACTIONS.items():
        text = re.sub(rf"\b(?:{contraction})\b", f"{verb} not", text, flags=re.IGNORECASE)
    text, denials = _NEGATION.subn("", _FORECAST.sub("", text))
    text = _DEGREE.sub("", text)
    # A comparison with a number or with a part can be asked as it stands.
    if not re.search(r" than |\d\S* (?:\w+ )?(?:and|or) ", text):
        denials += bool(re.search(r"\b(?:less|fewer) ", text))
        text = " ".join(map(grammar.plain_adjective, _MORE_OR_LESS.sub(_plenty, text).split()))
    return Trait(text, denials % 2 == 1)


def same_word(word: str) -> str:
    """One spelling for everyday synonyms: "large" for "big", "two" for "twin"."""
    return _SAME.get(word, word)


def gist(trait: Trait, thing: Collection[str] = ()) -> frozenset[str]:
    """Equal for phrases that say the same. `thing` has the words for the item itself."""
    return _gist(trait.text, tuple(thing))


@lru_cache(maxsize=50_000)
def _gist(text: str, thing: tuple[str, ...]) -> frozenset[str]:
    text = scripts.without_denial(text.casefold())
    found = (same_word(word) for word in re.split(r"[\s/,-]+", text))
    return frozenset(
        words.singular(word)
        for word in found
        if word not in grammar.CLOSED and word not in (*thing, "", "colour", "visible")
    )


def _plenty(more: re.Match[str]) -> str:
    """ "More spots" becomes "many spots", and "more rural" just "rural"."""
    rest = more[2]
    noun = next((word for word in rest.split() if not grammar.is_adjective(word)), "")
    if not grammar.is_noun(noun) or (noun != rest.split()[0] and grammar.needs_article(noun)):
        return rest
    return f"{'many' if grammar.is_plural(noun) else 'a lot of'} {rest}"

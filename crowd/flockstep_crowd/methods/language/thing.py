"""Find the word for the item itself, such as "car" in a study of cars.

It is left out of the embeddings, or "big car" and "red car" would fall in one cluster.
"""

import re
from collections import Counter
from collections.abc import Callable, Collection, Sequence

from flockstep_crowd.methods.language import grammar, words
from flockstep_crowd.methods.language.vectors import Vectors

_COMMON = 0.06  # the share of phrases that have the word
_KINDS = 6  # different things that are said of it, at the least
_AS_A_PART = 0.2  # the most that may be uses as a part: "has a door", "two doors", "on a door"
_NOUNS = 30
_SYNONYM = 0.75  # a cosine
# Much is said of these too, but they are a part of an item, a quality, or what lies around it.
_NEVER = words.listed(
    "colour color shape size design style pattern texture look type scheme tone background "
    "foreground sky water sea ground floor wall roof light lighting weather body head face nose "
    "tail neck back skin fur hair coat waist abdomen mouth beak surface edge top bottom side "
    "front rate price income score level value age number ratio"
)


def find_thing(phrases: Sequence[str], embed: Callable[[list[str]], Vectors]) -> list[str]:
    """The word and its synonyms, or nothing if no word stands out. For English.

    It is the noun of which most is said, if it is not treated as a part ("has a door", "two
    doors").
    """
    said = [words.words_of(phrase) for phrase in phrases]
    uses = Counter(word for found in said for word in set(found) if grammar.is_noun(word))
    kinds = Counter(found[-1] for found in set(map(tuple, said)) if len(found) > 1)
    nouns = sorted(uses, key=lambda noun: (-uses[noun], noun))[:_NOUNS]
    candidates = [noun for noun in nouns if not _is_a_part(noun, phrases, uses[noun])]
    best = max(candidates, key=lambda noun: kinds[noun], default="")
    if kinds[best] < _KINDS or uses[best] < _COMMON * len(phrases):
        return []
    vectors = embed(candidates)
    cosines = vectors @ vectors[candidates.index(best)]
    return [noun for noun, cosine in zip(candidates, cosines, strict=True) if cosine >= _SYNONYM]


def without_thing(phrase: str, thing: Collection[str]) -> str:
    """Turn "the car is red" or "red car" into "red". A phrase that says no more stays whole."""
    if not thing:
        return phrase
    mention = (
        rf"(?:\b(?:of|on|in) )?(?:\b(?:the|this|an?) )?\b{words.any_of(thing)}(?:'?s)?\b"
        r"(?: is(?: an?)?\b)?"
    )
    rest = " ".join(re.sub(mention, " ", phrase, flags=re.IGNORECASE).split())
    return rest if words.telling_words(rest) else phrase


def _is_a_part(noun: str, phrases: Sequence[str], uses: int) -> bool:
    as_part = re.compile(
        rf"\b(?:has|have|no|with|without|on|near|under|single|twin|{'|'.join(grammar.NUMBERS)}|\d+)"
        rf"(?: an?| the)? {noun}\b|\b{noun}e?s\b",
        re.IGNORECASE,
    )
    parts = sum(as_part.search(phrase) is not None for phrase in phrases)
    return grammar.is_plural(noun) or noun in _NEVER or parts > _AS_A_PART * uses

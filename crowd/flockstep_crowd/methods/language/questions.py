"""Draft a cluster's yes/no question.

A cluster holds "has flowers" and "no flowers" alike, so the draft asks the positive. It comes from
the commonest trait that can be parsed. If there is none, it quotes a phrase.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from textwrap import shorten

from flockstep_crowd.methods.language import grammar, scripts
from flockstep_crowd.methods.language.frames import question_about
from flockstep_crowd.methods.language.traits import Trait, gist, trait_of

_TRIED = 8  # traits; a rarer one would not represent the cluster
_LONGEST_QUOTE = 140
_ENGLISH = 0.7  # the share of words that the lexicon must know


@dataclass(frozen=True)
class Draft:
    text: str
    source: int  # the position of the phrase that it was made from
    trait: Trait  # what a yes says


def is_english(phrases: Sequence[str]) -> bool:
    return grammar.share_known(phrases) >= _ENGLISH


def draft_question(
    phrases: Sequence[str], *, noun: str, thing: Collection[str] = (), english: bool = True
) -> Draft:
    """The most central phrase comes first. `english` is true of the round as a whole, since a few
    words of jargon look as foreign as Spanish does."""
    traits = [trait_of(phrase) for phrase in phrases]
    ranked = _by_support(traits, thing)
    if scripts.is_foreign(" ".join(phrases)) or not (english or is_english(phrases)):
        source = min(ranked, key=lambda n: scripts.is_denial(phrases[n]))
        quote = phrases[source][:_LONGEST_QUOTE]
        return Draft(scripts.bare_question(quote), source, traits[source])

    firsts = {traits[n].text: n for n in reversed(ranked)}
    tried = sorted(firsts.values(), key=ranked.index)[:_TRIED]
    for n in tried:
        question = question_about(traits[n].text, noun)
        if 0 < len(question) <= _LONGEST_QUOTE and not scripts.is_foreign(phrases[n]):
            return Draft(question, n, Trait(traits[n].text, denied=False))
    trait = traits[tried[0]].text or phrases[tried[0]]
    quote = shorten(trait, _LONGEST_QUOTE, placeholder="…")
    return Draft(f"Does “{quote}” describe this {noun}?", tried[0], Trait(trait, denied=False))


def _by_support(traits: Sequence[Trait], thing: Collection[str]) -> list[int]:
    """First the traits that most phrases repeat, whole or in part. Ties keep their order."""
    gists = [gist(trait, thing) for trait in traits]
    said, used = Counter(gists), Counter(word for own in gists for word in own)
    denied = {own for own, trait in zip(gists, traits, strict=True) if trait.denied}

    def support(n: int) -> float:
        own = gists[n]
        shared = sum(used[word] - said[own] for word in own) / max(len(own), 1)
        if len(own) == 1 and own not in denied and grammar.is_noun(*own):
            shared = 0  # "long tail" and "red tail" don't ask whether there is a tail
        # A word that the lexicon lacks may be a typo.
        spelling = 1 if grammar.share_known([traits[n].text]) == 1 else 0.4
        return (said[own] + 0.3 * shared) * spelling if own else 0

    return sorted(range(len(traits)), key=lambda n: -support(n))

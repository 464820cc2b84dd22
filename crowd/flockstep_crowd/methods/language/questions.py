"""Draft a yes/no question from a phrase, by a few rules of English word order.

A cluster holds "has flowers" and "no flowers" alike, so the draft always asks the positive.
"""

import re

from flockstep_crowd.methods.language import words
from flockstep_crowd.methods.language.words import any_of

_CONTRACTIONS = {"can't": "can", "cannot": "can", "won't": "will"}
_NEGATION = re.compile(r"n't\b|(?<=\bdoes)nt\b|(?<=\bdid)nt\b|\b(?:not|never) (?!only)", re.I)
_ABSENCE = re.compile(r"^(?:no|without|lacks?|lacking|lack of|absence of|with) (?:any )?", re.I)
_ADJECTIVE_ENDING = re.compile(r"\w{2,}(?:ful|ous|ive|less|ish|ed|able|ible|stic|[^aeiotr]y|rry)$")
_DEGREE = re.compile(
    r"^(?:(?:very|really|more|less|much|too|quite|so|a bit|rather|fairly) )+", re.I
)
_PLACE = words.any_of(["on", "in", "at", "near", "under", "over", "above", "below", "inside"])
_MOVABLE = ["is", "are", "was", "were", "can", "could", "will", "would", "should"]
_DO = {"has": "Does", "have": "Do", "had": "Did", "does": "Does", "do": "Do", "did": "Did"}
_SHOWS = {"picture": "show", "image": "show", "text": "mention", "review": "mention"}
_TELLING = {"shows", "depicts", "mentions", "says", "talks", "describes", "complains", "praises"}
_INNER_CLAUSE = re.compile(r"\b(?:who|that|which|to|said|\w+ (?:they|he|she|we|i))\b", re.I)
_PAST = re.compile(
    r"(?:(?:the |their )?\w+ (?:\w{3,}ed|took|came|got|went|said|felt|left) |(?:they|he|she) ).+",
    re.I,
)
_CLAUSE = re.compile(
    rf"(?P<subject>.*?)\b(?P<verb>{any_of([*_MOVABLE, *_DO, *words.VERBS])})\b(?P<rest> .+)", re.I
)


def draft_question(phrase: str, *, noun: str = "item") -> str:
    """From "no visible wings", "Does this picture show visible wings?": for the owner to edit."""
    plain = _positive(" ".join(phrase.replace("’", "'").split()).strip(" .!?"))
    if clause := _CLAUSE.fullmatch(plain):
        subject, verb = clause["subject"].strip(), clause["verb"].lower()
        if subject.lower() in ("", "it", "this"):
            # What has wings is the insect, not the picture; what complains is the review.
            subject = f"this {noun}" if verb in _TELLING else "it"
        if not _INNER_CLAUSE.search(subject):
            return _inverted(subject, verb, clause["rest"])
    elif _is_description(plain):
        return f"Is it {_DEGREE.sub('', plain)}?"
    elif past := _PAST.fullmatch(plain):
        return f"Is it true that {past[0]}?"
    elif len(plain.split()) <= 7 and plain.isascii():
        return f"Does this {noun} {_SHOWS.get(noun, 'have')} {_with_article(plain)}?"
    return f"Is this true of the {noun}: “{plain}”?"


def _with_article(phrase: str) -> str:
    """Give "thin waist" its "a", where the phrase is plainly adjectives and a singular noun."""
    *before, last = phrase.split() or [""]
    countable = last.isalpha() and last == words.singular(last) and last not in words.UNCOUNTABLE
    if before and countable and all(map(_is_adjective, before)):
        return f"{'an' if phrase[0] in 'aeiou' else 'a'} {phrase}"
    return phrase


def _positive(phrase: str) -> str:
    for contraction, verb in _CONTRACTIONS.items():
        phrase = re.sub(rf"\b{contraction}\b", verb, phrase, flags=re.I)
    phrase = _ABSENCE.sub("", _NEGATION.sub("", phrase))
    phrase = re.sub(r"\b(has|have|had|is|are|was|were|shows) no\b", r"\1", phrase, flags=re.I)
    first = phrase.partition(" ")[0]
    return phrase[0].lower() + phrase[1:] if first.istitle() and first != "I" else phrase


def _inverted(subject: str, verb: str, rest: str) -> str:
    if verb in _MOVABLE:
        return f"{'Is' if (subject, verb) == ('it', 'are') else verb.capitalize()} {subject}{rest}?"
    if verb in _DO:
        does = "Does" if subject == "it" else _DO[verb]
        return f"{does} {subject}{' have' if verb.startswith('ha') else ''}{rest}?"
    return f"Does {subject} {'go' if verb == 'goes' else words.singular(verb)}{rest}?"


def _is_description(phrase: str) -> bool:
    """True of "blurry", "on a flower" and "sitting on a leaf"; false of "blurry edges"."""
    found = words.words_of(_DEGREE.sub("", phrase))
    if not found:
        return False
    if re.fullmatch(_PLACE, found[0]):
        return True
    if re.fullmatch(r"\w{3,}(?:ing|ed)", found[0]) and len(found) > 1:
        return re.fullmatch(rf"{_PLACE}|an?|the|with|by|of", found[1]) is not None
    return all(_is_adjective(word) for word in found if word not in ("and", "or"))


def _is_adjective(word: str) -> bool:
    stems = {word, word.removesuffix("er"), word.removesuffix("r"), word.removesuffix("er")[:-1]}
    return bool(stems & words.ADJECTIVES or _ADJECTIVE_ENDING.match(word)) and word != "body"

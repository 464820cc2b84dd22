"""Draft a yes/no question from a phrase, by a few rules of English word order.

A cluster holds "has flowers" and "no flowers" alike, so the draft always asks the positive.
"""

import re

from flockstep_crowd.language import words
from flockstep_crowd.language.words import any_of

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
_CLAUSE = re.compile(
    rf"(?P<subject>.*?)\b(?P<verb>{any_of([*_MOVABLE, *_DO, *words.VERBS])})\b(?P<rest> .+)", re.I
)


def draft_question(phrase: str, *, noun: str = "item") -> str:
    """ "no visible wings" -> "Does this picture have visible wings?", for the owner to edit."""
    plain = _positive(" ".join(phrase.replace("’", "'").split()).strip(" .!?"))
    this = f"this {noun}"
    if clause := _CLAUSE.fullmatch(plain):
        subject = clause["subject"].strip()
        if not re.search(r"\b(?:who|that|which|to)\b", subject):
            subject = this if subject.lower() in ("", "it", "this") else subject
            return _inverted(subject, clause["verb"].lower(), clause["rest"])
    if _is_description(plain):
        return f"Is {this} {_DEGREE.sub('', plain)}?"
    if len(plain.split()) <= 5:
        return f"Does {this} {'mention' if noun in ('text', 'review') else 'have'} {plain}?"
    return f"Is this true of the {noun}: “{plain}”?"


def _positive(phrase: str) -> str:
    for contraction, verb in _CONTRACTIONS.items():
        phrase = re.sub(rf"\b{contraction}\b", verb, phrase, flags=re.I)
    phrase = _ABSENCE.sub("", _NEGATION.sub("", phrase))
    phrase = re.sub(r"\b(has|have|had|is|are|was|were|shows) no\b", r"\1", phrase, flags=re.I)
    first = phrase.partition(" ")[0]
    return phrase[0].lower() + phrase[1:] if first.istitle() and first != "I" else phrase


def _inverted(subject: str, verb: str, rest: str) -> str:
    if verb in _MOVABLE:
        return f"{verb.capitalize()} {subject}{rest}?"
    if verb in ("does", "do", "did"):
        return f"{_DO[verb]} {subject}{rest}?"
    if verb in _DO:
        return f"{'Does' if subject.startswith('this ') else _DO[verb]} {subject} have{rest}?"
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

"""Which item of a pair a reason speaks of: "the left one", "B", "top", "the other"."""

import re

from flockstep_crowd.methods.language import words
from flockstep_crowd.methods.language.words import any_of

# While a reason is cut up, one of these characters (from Unicode's private use area) stands where
# it named an item.
FIRST, SECOND, CHOSEN, OTHER = MARKS = tuple("\ue000\ue001\ue002\ue003")
MARK = re.compile(f"[{''.join(MARKS)}]")

_NAMES = {
    FIRST: r"left|first|1st|top|upper|a|1",
    SECOND: r"right|second|2nd|bottom|lower|b|2",
    OTHER: r"other",
}
_ITEM = any_of(words.ITEMS)
_SIDE = r"(?:left|right)(?:[- ]hand)?"
_VERB = (
    rf"(?:{any_of(words.HEDGES)} )?"
    rf"(?:{any_of(words.VERBS | words.AUXILIARIES)}|look|seem|got|(?:must|might) be)\b"
)
_THAN = r"than|unlike|vs\.?|compared (?:to|with)"
_MENTION = re.compile(
    rf"\b(?:(?P<than>{_THAN}) (?:(?:on|in) )?|(?P<aside>in|on|for|of) )?(?P<name>"
    rf"(?:the |this |that )?{_ITEM} (?:on|to|at) (?:the )?(?:{_SIDE}|top|bottom)(?: side)?(?! of)"
    rf"|(?:the )?(?:{_SIDE}|first|second|1st|2nd|top|bottom|upper|lower|other) {_ITEM}"
    rf"|{_ITEM} (?:(?-i:A)|b|a(?= {_VERB}|:)|[12])(?![.,]?\d)|this one"
    r")(?P<owns>'s)?(?![\w-])",
    re.IGNORECASE,
)
_COMPARISON = re.compile(
    rf"\b(?:{_THAN}) (?:(?:on|in) )?(?:the (?:{_SIDE}|other|first|second)\b"
    rf"|(?:(?:the )?(?:{_SIDE}|top|bottom|other)|[ab](?:'s)?)(?= *(?:$|[\n,.;!?]| (?:and|but)\b)))",
    re.IGNORECASE,
)
_LETTER_AS_ASIDE = re.compile(
    r"\b(?:in|on) (?P<name>(?-i:A)|b)(?= *(?:$|[\n,.;!?]| (?:and|but)\b))", re.I
)
# "The top is red" is about a part, and "a fluffy body" has an article.
_AS_SUBJECT = re.compile(
    rf"^(?:(?:on|in) )?(?P<name>(?:the )?(?:{_SIDE}(?: side)?|first|second|other)|top|bottom|[ab])"
    rf"(?: ?=|(?= {_VERB})|(?<=\b[ab])'s\b)|^(?P<bare>b(?= )|(?:[ab]|(?:the )?{_SIDE})$)",
    re.IGNORECASE,
)
# Where a second side begins with no punctuation: "left has wings right doesnt".
NEXT_SUBJECT = re.compile(
    r"(?<!the)(?<!its)(?<!their)(?<!facing)(?<! on)(?<! at)"
    rf" (?=(?:{_SIDE}|[ab]|bottom) (?:has|is(?:n'?t)?|does(?:n'?t)?|looks)\b)",
    re.IGNORECASE,
)


def marked(text: str) -> str:
    """Turn "the left one has" into a mark and "it has", and drop "than the left one"."""
    text = _COMPARISON.sub("", _MENTION.sub(_as_pronoun, text))
    return _LETTER_AS_ASIDE.sub(lambda aside: _mark_of(aside["name"]), text)


def without_subject(phrase: str) -> tuple[str, str]:
    """The mark of the side that the phrase opens with, or an empty one, and the rest."""
    found = _AS_SUBJECT.match(phrase)
    if not found:
        return "", phrase
    return _mark_of(found["name"] or found["bare"]), phrase[found.end() :].strip()


def is_about_chosen(mark: str, chosen: int | None) -> bool | None:
    """`chosen` is 0 for the first item and 1 for the second. It is None if that is unknown."""
    if mark in (FIRST, SECOND):
        return None if chosen is None else MARKS.index(mark) == chosen
    return mark == CHOSEN


def _as_pronoun(mention: re.Match[str]) -> str:
    if mention["than"]:
        return ""
    pronoun = "its" if mention["owns"] else "" if mention["aside"] else "it"
    return _mark_of(mention["name"]) + pronoun


def _mark_of(name: str) -> str:
    found = (mark for mark, names in _NAMES.items() if re.search(rf"\b(?:{names})\b", name, re.I))
    return next(found, CHOSEN)

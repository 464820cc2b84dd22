"""Turn an English yes/no question into the statement that a yes would confirm.

Zero-shot models were trained on statements and captions, and handle questions badly.
"""

import re

_DO = {"do", "does", "did"}
_MOVED = {"is", "are", "was", "were", "has", "have", "had", "can", "could", "will", "would"}
_PRONOUNS = {"it", "there", "they", "he", "she", "you", "we", "i", "someone", "anyone", "anything"}
_DETERMINERS = {"the", "a", "an", "any", "this", "that", "these", "those", "its", "their"}
_AFTER_THIS = {*_DETERMINERS, "have", "show", "mention", "look", "seem", "say", "contain"}
_FRAME = re.compile(
    r"is (?:it true that|this true of the \w+:) (.+)|does (“.+”) describe this \w+", re.I
)
_STARTS_PREDICATE = re.compile(
    r"an?|the|in|on|at|near|under|over|about|from|for|with|by|too|very|more|less|so|not|been|be"
    r"|good|bad|worth|happy|\w{2,}ly|\w{3,}(?:ed|ing)",
    re.I,
)


def statement_of(question: str) -> str:
    """ "Was the food good?" gives "The food was good." Other text only loses its question mark."""
    text = " ".join(question.split()).strip("¿?？؟. ")
    if framed := _FRAME.fullmatch(text):
        text = (framed[1] or framed[2]).strip('“”"')
    elif len(words := text.split()) > 2 and (verb := words[0].lower()) in _DO | _MOVED:
        rest = words[1:]
        end = _subject_length(rest, verb)
        subject, predicate = rest[:end], rest[end:]
        if verb == "does":
            predicate[0] = _third_person(predicate[0])
        text = " ".join([*subject, *([] if verb in ("do", "does") else [verb]), *predicate])
    return f"{text[:1].upper()}{text[1:]}."


def _subject_length(words: list[str], verb: str) -> int:
    """The number of words in the subject. At least one word is left for the predicate."""
    first = words[0].lower()
    if first in _PRONOUNS or (first in ("this", "that") and words[1].lower() in _AFTER_THIS):
        return 1
    shortest = min(2 if first in _DETERMINERS else 1, len(words) - 1)
    if verb in _DO:
        return shortest
    later = range(shortest, len(words))
    starts = (n for n in later if _STARTS_PREDICATE.fullmatch(words[n]) and words[n - 1] != "of")
    return next(starts, len(words) - 1)


def _third_person(verb: str) -> str:
    if verb == "have":
        return "has"
    if re.search(r"[^aeiou]y$", verb):
        return verb[:-1] + "ies"
    return verb + ("es" if re.search(r"(?:s|sh|ch|x|z|o)$", verb) else "s")

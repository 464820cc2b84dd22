"""Simple rules for recognising and splitting text that is not English."""

import re

from flockstep_crowd.methods.language import words

_THAI, _HAN_AND_KANA = "\u0e00-\u0eff", "\u3040-\u30ff\u3400-\u9fff"  # Lao goes with Thai
UNSPACED = f"[{_THAI}{_HAN_AND_KANA}]"  # scripts that put no space between words

# In those, a space separates clauses. Thai also has one on each side of its mark of repetition.
CLAUSE_BREAK = re.compile(
    rf"(?<={UNSPACED})(?<!ๆ) (?!ๆ)(?={UNSPACED})|因为|因為|但是|而且|并且|所以|เพราะว่า|[¿¡،؛؟।]"
    r"|\b(?:porque|pero|parce que|mais(?= il| elle)|weil|aber|perché|omdat|maar)\b",
    re.IGNORECASE,
)
# Only plain negations: 不同 means "different", and ไม้ is "wood".
_DENIAL = re.compile(
    r"\b(?:no|not|never|without|neither|nor|lacks?|lacking|absent|cannot|non|sin|sem|não|pas|sans"
    r"|nicht|kein\w*|ohne|senza|geen|niet|zonder|не|нет|без)\b"
    r"|n['’]t\b|\b(?:is|are|was|were|do|does|did|has|have|ca)nt\b|没|沒|无|無|不(?![同错錯])|ไม่|ない",
    re.IGNORECASE,
)
_OTHER_ALPHABET = re.compile(r"[^\W\d_a-zA-Z\u00aa-\u024f]")
_ENGLISH = words.AUXILIARIES | words.listed("the it its it's and of with this that because i")
# Common in Spanish, Portuguese, French, Italian, German or Dutch, and not words of English.
_FOREIGN = words.listed(
    "el la los las es un una uno tiene tienen hay muy más que porque pero del de en y está "
    "parece sin con por para se uma tem não é le les est une et des il elle avec pas sur ha di è "
    "der das ist und ein eine nicht sehr mit auf het een heeft"
)


def is_foreign(text: str) -> bool:
    """Whether it seems not to be English. A lone Spanish noun is taken for English."""
    found = words.words_of(text)
    foreign = sum(word in _FOREIGN or bool(_OTHER_ALPHABET.search(word)) for word in found)
    return foreign > sum(word in _ENGLISH for word in found)


def is_denial(phrase: str) -> bool:
    return _DENIAL.search(phrase) is not None


def bare_question(phrase: str) -> str:
    """The phrase with a question mark, which asks it in most languages and adds no English."""
    mark = "？" if re.search(f"[{_HAN_AND_KANA}]", phrase) else "?"
    return phrase[:1].upper() + phrase[1:] + mark


def without_denial(phrase: str) -> str:
    return _DENIAL.sub("", phrase)

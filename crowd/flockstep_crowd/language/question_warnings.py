"""Warn of a question that would waste people's time. A warning never blocks the question."""

import re
from collections.abc import Callable, Sequence
from typing import Any

from flockstep_crowd.language import words

_SAME_MEANING = 0.85  # cosine between embeddings
_SAME_WORDS = 0.75  # the share of their telling words that two questions have in common
_FRAMING = (words.EMPTY - {"left", "right", "first", "second", "side"}) | {
    *("show", "contain", "mention", "include", "visible", "present", "true", "and", "or")
}


def question_warnings(
    question: str,
    *,
    target: str,
    class_names: Sequence[str],
    others: Sequence[str],
    embed: Callable[[Sequence[str]], Any] | None = None,
) -> list[str]:
    """Compares words; given `embed`, which needs a loaded model, it compares meanings too."""
    warnings = []
    if named := _named_answer(question, target, class_names):
        warnings.append(
            f"This question names “{named}”, so it may only restate what is being predicted. "
            "Ask about something that people can see in the item."
        )
    if twin := _twin(question, others, embed):
        warnings.append(f"This question seems to repeat “{twin}”")
    return warnings


def _named_answer(question: str, target: str, class_names: Sequence[str]) -> str:
    pattern = words.name_pattern(class_names)
    if pattern and (found := re.search(rf"(?<!\w){pattern}(?!\w)", question, re.IGNORECASE)):
        return found[0]
    target_words = _topic(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", target)) - {"label", "target"}
    return target if target_words and target_words <= _topic(question) else ""


def _twin(
    question: str, others: Sequence[str], embed: Callable[[Sequence[str]], Any] | None
) -> str:
    topic = _topic(question)
    for other in others:
        either = topic | _topic(other)
        if either and len(topic & _topic(other)) >= _SAME_WORDS * len(either):
            return other
    if embed is None or not others:
        return ""
    # Without their framing, or every "Does this picture have ...?" would look alike.
    vectors = embed([" ".join(_telling_words(text)) or text for text in (question, *others)])
    closeness = vectors[1:] @ vectors[0]
    return others[int(closeness.argmax())] if closeness.max() >= _SAME_MEANING else ""


def _telling_words(text: str) -> list[str]:
    return [
        word
        for word in words.words_of(text) + re.findall(r"\d+(?:[.,]\d+)*", text)
        if word not in _FRAMING and words.singular(word) not in _FRAMING
    ]


def _topic(text: str) -> set[str]:
    return {re.sub(r"(?<=\w{3})(?:ed|ing|e)$", "", words.singular(w)) for w in _telling_words(text)}

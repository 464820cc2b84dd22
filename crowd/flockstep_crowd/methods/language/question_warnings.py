"""Warn of a question that would waste people's time. A warning never blocks the question."""

import re
from collections.abc import Sequence

from flockstep_crowd.methods.language import scripts, words

_SAME_WORDS = 0.75  # the share of their content words that two questions have in common


def question_warnings(
    question: str, *, target: str, class_names: Sequence[str], others: Sequence[str]
) -> list[str]:
    """It compares words, since a request can't wait for an embedding model."""
    warnings = []
    if named := _named_answer(question, target, class_names):
        warnings.append(
            f"This question names “{named}”, so it may only restate what is being predicted. "
            "Ask about something that people can see in the item."
        )
    if twin := _twin(question, others):
        warnings.append(f"This question seems to repeat “{twin}”")
    return warnings


def _named_answer(question: str, target: str, class_names: Sequence[str]) -> str:
    pattern = words.name_pattern(class_names)
    whole = rf"(?<!\w){pattern}(?!\w)|(?={scripts.UNSPACED}){pattern}"
    if pattern and (found := re.search(whole, question, re.IGNORECASE)):
        return found[0]
    target_words = words.topic(target)
    return target if target_words and target_words <= words.topic(question) else ""


def _twin(question: str, others: Sequence[str]) -> str:
    topic = words.topic(question)
    for other in others:
        either = topic | words.topic(other)
        if either and len(topic & words.topic(other)) >= _SAME_WORDS * len(either):
            return other
    return ""

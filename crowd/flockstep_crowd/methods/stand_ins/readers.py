"""Readers are zero-shot models: they answer a question before anyone has labelled an item.

A reader is given a question and items, and never the target.
"""

import os
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Protocol

from flockstep.embedding_models import advising
from flockstep.errors import InputError

if TYPE_CHECKING:
    import pandas as pd

ENTAILMENT_VARIABLE = "FLOCKSTEP_ENTAILMENT_MODEL"
CAPTION_VARIABLE = "FLOCKSTEP_CAPTION_MODEL"
NO_MODEL = "none"
DEFAULT_ENTAILMENT_MODEL = "cross-encoder/nli-deberta-v3-small"
DEFAULT_CAPTION_MODEL = "google/siglip-base-patch16-224"


class Interrupted(InputError):
    """A reader stopped early. `chances` has its results for the items before that."""

    def __init__(self, problem: str, chances: "pd.DataFrame") -> None:
        super().__init__(problem)
        self.chances = chances


class Reader(Protocol):
    @property
    def name(self) -> str:
        """Shown to people, and stored with its answers."""

    def chances(
        self, question: str, items: Sequence[Any], progress: Callable[[float], None]
    ) -> "pd.DataFrame":
        """A row for each item (a text, or a picture's bytes), and a column for each answer.

        One column is "yes". A row of NaN is an item that it could not answer. If it can answer
        none, it raises `InputError`. It may be slow: call it from a worker.
        """


@dataclass(frozen=True)
class LocalReader:
    """An entailment model for texts, or a model that matches pictures with captions."""

    name: str
    pictures: bool

    def chances(
        self, question: str, items: Sequence[Any], progress: Callable[[float], None]
    ) -> "pd.DataFrame":
        from flockstep.zero_shot import ask_pictures, ask_texts

        with advising(CAPTION_VARIABLE if self.pictures else ENTAILMENT_VARIABLE):
            ask = ask_pictures if self.pictures else ask_texts
            return ask(question, items, self.name, progress)


def check_language(reader: Reader, question: str) -> None:
    """Call it before a reader answers without people. The default ones know only English."""
    from flockstep_crowd.methods.language.scripts import is_foreign

    if reader.name in (DEFAULT_ENTAILMENT_MODEL, DEFAULT_CAPTION_MODEL) and is_foreign(question):
        raise InputError(f"{reader.name} reads only English. Write the question in English.")


def local_reader(*, pictures: bool) -> LocalReader | None:
    """None where whoever runs Flockstep has turned the model off."""
    if pictures:
        name = os.environ.get(CAPTION_VARIABLE) or DEFAULT_CAPTION_MODEL
    else:
        name = os.environ.get(ENTAILMENT_VARIABLE) or DEFAULT_ENTAILMENT_MODEL
    return None if name == NO_MODEL else LocalReader(name, pictures)

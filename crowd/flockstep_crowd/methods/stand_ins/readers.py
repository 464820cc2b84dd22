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


class Interrupted(InputError):
    """A reader had to stop. `chances` are for the first items, which need not be read again."""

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


def local_reader(*, pictures: bool) -> LocalReader | None:
    """None where whoever runs Flockstep has turned the model off."""
    if pictures:
        name = os.environ.get(CAPTION_VARIABLE) or "google/siglip-base-patch16-224"
    else:
        name = os.environ.get(ENTAILMENT_VARIABLE) or "cross-encoder/nli-deberta-v3-small"
    return None if name == NO_MODEL else LocalReader(name, pictures)

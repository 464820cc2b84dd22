"""Texts as unit vectors. A model takes seconds to load: call this from a worker."""

from collections.abc import Callable, Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from flockstep.embedding import text_vectors
from flockstep.embedding_models import TEXT_VARIABLE, advising, text_model_name
from flockstep_crowd.methods.language.vectors import unit

# Unrelated phrases. Their mean embedding is the offset that a model adds to every vector.
_ANYTHING = (
    "a broken ladder, quarterly profits, very salty, she missed the train, near the river, "
    "orange curtains, is it legal, three apples, an old song, too loud, made of wool, "
    "the printer jams, left-handed, a mild fever, heavy rain, he won the match, ancient history, "
    "wide shoulders, download speed, not married, smells of lemon, rush hour, a square table, "
    "good manners, the moon, cancel my order, barking dogs, prime numbers, in a hurry, "
    "higher education, wooden fence, feels lonely, local news, a long queue, rechargeable, "
    "before breakfast, desert plants, speaks French, a cheap hotel, we disagree"
)


def embed_texts(
    texts: Sequence[str], progress: Callable[[float], None] = lambda _: None, *, model: str = ""
) -> NDArray[np.float32]:
    """Shape (texts, dimensions). Without a `model`, the one that a new study would get."""
    if len(texts) == 0:
        return np.zeros((0, 0), dtype=np.float32)
    with advising(TEXT_VARIABLE):
        return unit(text_vectors(texts, model or text_model_name(), progress))


def embed_phrases(
    phrases: Sequence[str], progress: Callable[[float], None] = lambda _: None, *, model: str = ""
) -> NDArray[np.float32]:
    """Vectors whose cosine is near 0 for unrelated phrases, whatever the model.

    Without this, such phrases have a cosine of 0.1 under one model and 0.8 under another.
    """
    vectors = embed_texts(phrases, progress, model=model)
    return unit(vectors - _background(model or text_model_name())) if len(vectors) else vectors


@cache
def _background(model: str) -> NDArray[np.float32]:
    return np.asarray(embed_texts(_ANYTHING.split(", "), model=model).mean(axis=0))

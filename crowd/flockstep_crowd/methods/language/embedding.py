"""Texts and images as unit vectors. A model takes seconds to load: call this from a worker."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager

import numpy as np
from numpy.typing import NDArray

from flockstep.embedding import ImageFile, image_vectors, text_vectors
from flockstep.errors import InputError, ModelUnavailable
from flockstep_crowd.methods.language.vectors import unit

TEXT_VARIABLE = "FLOCKSTEP_EMBEDDING_MODEL"
IMAGE_VARIABLE = "FLOCKSTEP_IMAGE_MODEL"
RECIPE = 2  # in the key of stored vectors: raise it when a model would give other ones


def text_model_name() -> str:
    return os.environ.get(TEXT_VARIABLE) or "sentence-transformers/all-MiniLM-L6-v2"


def image_model_name() -> str:
    return os.environ.get(IMAGE_VARIABLE) or "facebook/dinov2-small"


def embed_texts(
    texts: Sequence[str], progress: Callable[[float], None] = lambda _: None
) -> NDArray[np.float32]:
    """Shape (texts, dimensions)."""
    if len(texts) == 0:
        return np.zeros((0, 0), dtype=np.float32)
    with _advising(TEXT_VARIABLE):
        return unit(text_vectors(texts, text_model_name(), progress))


def embed_images(files: Iterable[ImageFile]) -> NDArray[np.float32]:
    """Shape (images, dimensions)."""
    with _advising(IMAGE_VARIABLE):
        return unit(image_vectors(files, image_model_name()))


@contextmanager
def _advising(variable: str) -> Iterator[None]:
    try:
        yield
    except ModelUnavailable as error:
        raise InputError(
            f"{error} If this machine cannot reach Hugging Face, copy the model to a folder and "
            f"set {variable} to that folder's path."
        ) from error

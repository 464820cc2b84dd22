"""Which models embed texts and pictures."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from flockstep.errors import InputError, ModelUnavailable

TEXT_VARIABLE = "FLOCKSTEP_EMBEDDING_MODEL"
IMAGE_VARIABLE = "FLOCKSTEP_IMAGE_MODEL"
RECIPE = 2  # in the key of stored vectors: raise it when a model would give other ones


def text_model_name() -> str:
    return os.environ.get(TEXT_VARIABLE) or "sentence-transformers/all-MiniLM-L6-v2"


def image_model_name() -> str:
    return os.environ.get(IMAGE_VARIABLE) or "facebook/dinov2-small"


@contextmanager
def advising(variable: str) -> Iterator[None]:
    try:
        yield
    except ModelUnavailable as error:
        raise InputError(
            f"{error} If this machine cannot reach Hugging Face, copy the model to a folder and "
            f"set {variable} to that folder's path."
        ) from error

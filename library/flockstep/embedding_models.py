"""Which models embed texts and pictures."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from flockstep.errors import InputError, ModelUnavailable

TEXT_VARIABLE = "FLOCKSTEP_EMBEDDING_MODEL"
IMAGE_VARIABLE = "FLOCKSTEP_IMAGE_MODEL"
TEXT_MODEL = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
ENGLISH_MODEL = "sentence-transformers/all-MiniLM-L6-v2"  # a fifth of the download
RECIPE = 2  # part of stored vectors' key: raise it when a change alters the vectors


def text_model_name(otherwise: str = TEXT_MODEL) -> str:
    return os.environ.get(TEXT_VARIABLE) or otherwise


def image_model_name() -> str:
    return os.environ.get(IMAGE_VARIABLE) or "facebook/dinov2-small"


@contextmanager
def advising(variable: str) -> Iterator[None]:
    """Turn `ModelUnavailable` into an `InputError` that says how to use a local copy."""
    try:
        yield
    except ModelUnavailable as error:
        raise InputError(
            f"{error} If this machine cannot reach Hugging Face, copy the model to a folder and "
            f"set {variable} to that folder's path."
        ) from error

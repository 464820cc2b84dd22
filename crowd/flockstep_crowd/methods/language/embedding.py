"""Texts and images as unit vectors. A model takes seconds to load: call this from a worker."""

from collections.abc import Callable, Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from flockstep.embedding import ImageFile, image_vectors, text_vectors
from flockstep.embedding_models import (
    IMAGE_VARIABLE,
    TEXT_VARIABLE,
    advising,
    image_model_name,
    text_model_name,
)
from flockstep_crowd.methods.language.vectors import unit


def embed_texts(
    texts: Sequence[str], progress: Callable[[float], None] = lambda _: None
) -> NDArray[np.float32]:
    """Shape (texts, dimensions)."""
    if len(texts) == 0:
        return np.zeros((0, 0), dtype=np.float32)
    with advising(TEXT_VARIABLE):
        return unit(text_vectors(texts, text_model_name(), progress))


def embed_images(files: Iterable[ImageFile]) -> NDArray[np.float32]:
    """Shape (images, dimensions)."""
    with advising(IMAGE_VARIABLE):
        return unit(image_vectors(files, image_model_name()))

"""Texts and images as unit vectors. A model takes seconds to load: call this from a worker."""

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import islice
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps

from flockstep_crowd.language.vectors import unit
from flockstep_platform.errors import InputError

TEXT_VARIABLE = "FLOCKSTEP_EMBEDDING_MODEL"
IMAGE_VARIABLE = "FLOCKSTEP_IMAGE_MODEL"

_TEXT_BATCH = 128
_IMAGE_BATCH = 8
_loading = threading.Lock()
# A tokenizer can't be shared between threads. Jobs take turns here, a batch each, so that a long
# one holds up no other.
_embedder = ThreadPoolExecutor(1)


def text_model_name() -> str:
    return os.environ.get(TEXT_VARIABLE) or "sentence-transformers/all-MiniLM-L6-v2"


def image_model_name() -> str:
    return os.environ.get(IMAGE_VARIABLE) or "facebook/dinov2-small"


def embed_texts(
    texts: Sequence[str], progress: Callable[[float], None] = lambda _: None
) -> NDArray[np.float32]:
    """Shape (texts, dimensions). A repeated text is embedded once."""
    if len(texts) == 0:
        return np.zeros((0, 0), dtype=np.float32)
    with _loading:
        model = _load(_open_text_model, text_model_name(), TEXT_VARIABLE)
    distinct = sorted(dict.fromkeys(texts), key=len)  # a batch is padded to its longest
    batches = []
    for start in range(0, len(distinct), _TEXT_BATCH):
        progress(start / len(distinct))
        batch = distinct[start : start + _TEXT_BATCH]
        batches.append(_embedder.submit(model.encode, batch, show_progress_bar=False).result())
    positions = {text: position for position, text in enumerate(distinct)}
    return unit(np.concatenate(batches))[[positions[text] for text in texts]]


def embed_images(files: Iterable[Path | IO[bytes]]) -> NDArray[np.float32]:
    """Shape (images, dimensions). Files are read a few at a time, so they may be opened lazily."""
    import torch

    with _loading:
        processor, model = _load(_open_image_model, image_model_name(), IMAGE_VARIABLE)
    pixels = (processor(_upright(file), return_tensors="pt")["pixel_values"] for file in files)
    batches = []
    while batch := list(islice(pixels, _IMAGE_BATCH)):
        output = _embedder.submit(torch.inference_mode()(model), torch.cat(batch)).result()
        batches.append(output.pooler_output.flatten(1).float().numpy())
    return unit(np.concatenate(batches)) if batches else np.zeros((0, 0), dtype=np.float32)


def _upright(file: Path | IO[bytes]) -> Image.Image:
    with Image.open(file) as image:
        return ImageOps.exif_transpose(image).convert("RGB")


@cache
def _load(open_model: Callable[[str, bool], Any], name: str, variable: str) -> Any:
    """Try what is on disk first: otherwise every load asks the hub whether the model changed."""
    from transformers.utils import logging

    logging.disable_progress_bar()
    logging.set_verbosity_error()
    # A missing file, a refused download and a broken folder each raise another library's error.
    for local_only in (True, False):
        try:
            return open_model(name, local_only)
        except Exception as error:
            failure = error
    cause = str(failure).strip().partition("\n")[0].rstrip(".") or type(failure).__name__
    raise InputError(
        f"The model “{name}” could not be loaded ({cause}). If this machine cannot reach "
        f"Hugging Face, copy the model to a folder and set {variable} to that folder's path."
    ) from failure


def _open_text_model(name: str, local_only: bool) -> Any:
    from sentence_transformers import SentenceTransformer

    return SentenceTransformer(name, local_files_only=local_only)


def _open_image_model(name: str, local_only: bool) -> tuple[Any, Any]:
    from transformers import AutoModel
    from transformers.models.auto.image_processing_auto import AutoImageProcessor

    processor = AutoImageProcessor.from_pretrained(name, local_files_only=local_only, backend="pil")
    return processor, AutoModel.from_pretrained(name, local_files_only=local_only).eval()

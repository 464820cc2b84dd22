"""Texts and images as vectors, for the server's studies and for releases' stand-ins.

Few releases need these libraries, so the kit doesn't require them, and imports them by name.
"""

import io
import os
import threading
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module
from itertools import islice
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from flockstep.errors import ModelUnavailable

ImageFile = str | os.PathLike[str] | IO[bytes] | bytes

TEXTS_AT_ONCE = 128
IMAGES_AT_ONCE = 8
_loading = threading.Lock()
# A tokenizer can't be shared between threads. Callers take turns here, a batch each, so that a
# long job holds up no other.
_embedder = ThreadPoolExecutor(1)


def text_vectors(
    texts: Sequence[str], name: str, progress: Callable[[float], None] = lambda _: None
) -> NDArray[np.float32]:
    """Shape (texts, dimensions), for at least one text. A repeated text is embedded once."""
    with _loading:
        model = _load(_open_text_model, name)
    distinct = sorted(dict.fromkeys(texts), key=len)  # a batch is padded to its longest
    batches = []
    for start in range(0, len(distinct), TEXTS_AT_ONCE):
        progress(start / len(distinct))
        batch = distinct[start : start + TEXTS_AT_ONCE]
        batches.append(_embedder.submit(model.encode, batch, show_progress_bar=False).result())
    positions = {text: position for position, text in enumerate(distinct)}
    return np.asarray(np.concatenate(batches)[[positions[text] for text in texts]])


def image_vectors(files: Iterable[ImageFile], name: str) -> NDArray[np.float32]:
    """Shape (images, dimensions). Files are read a few at a time, so they may be opened lazily."""
    torch = import_module("torch")
    with _loading:
        processor, model = _load(_open_image_model, name)
    pixels = (processor(_upright(file), return_tensors="pt")["pixel_values"] for file in files)
    batches = []
    while batch := list(islice(pixels, IMAGES_AT_ONCE)):
        output = _embedder.submit(torch.inference_mode()(model), torch.cat(batch)).result()
        batches.append(output.pooler_output.flatten(1).float().numpy())
    return np.concatenate(batches) if batches else np.zeros((0, 0), np.float32)


def _upright(file: ImageFile) -> Any:
    from PIL import Image, ImageOps

    with Image.open(io.BytesIO(file) if isinstance(file, bytes) else file) as image:
        return ImageOps.exif_transpose(image).convert("RGB")


@cache
def _load(open_model: Callable[[str, bool], Any], name: str) -> Any:
    """Try what is on disk first: otherwise every load asks the hub whether the model changed."""
    logging = import_module("transformers.utils.logging")
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    # A missing file, a refused download and a broken folder each raise another library's error.
    for local_only in (True, False):
        try:
            return open_model(name, local_only)
        except ImportError:
            raise
        except Exception as error:
            failure = error
    cause = str(failure).strip().partition("\n")[0].rstrip(".") or type(failure).__name__
    raise ModelUnavailable(f"The model “{name}” could not be loaded ({cause}).") from failure


def _open_text_model(name: str, local_only: bool) -> Any:
    library = import_module("sentence_transformers")
    return library.SentenceTransformer(name, local_files_only=local_only)


def _open_image_model(name: str, local_only: bool) -> tuple[Any, Any]:
    processors = import_module("transformers.models.auto.image_processing_auto").AutoImageProcessor
    models = import_module("transformers").AutoModel
    return (
        processors.from_pretrained(name, local_files_only=local_only, backend="pil"),
        models.from_pretrained(name, local_files_only=local_only).eval(),
    )

"""Texts and images as vectors, for the server's studies and for releases' stand-ins.

Few releases need these libraries, so the kit doesn't require them, and imports them by name.
"""

import base64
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
import pandas as pd
from numpy.typing import NDArray

from flockstep.errors import ModelUnavailable

ImageFile = str | os.PathLike[str] | IO[bytes] | bytes

ENDING = ": embedding"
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
    return _whole(np.concatenate(batches)[[positions[text] for text in texts]], name)


def image_vectors(files: Iterable[ImageFile], name: str) -> NDArray[np.float32]:
    """Shape (images, dimensions). Files are read a few at a time, so they may be opened lazily."""
    torch = import_module("torch")
    with _loading:
        processor, model = _load(_open_image_model, name)
    pixels = (processor(_upright(file), return_tensors="pt")["pixel_values"] for file in files)
    batches = []
    while batch := list(islice(pixels, IMAGES_AT_ONCE)):
        output = _embedder.submit(torch.inference_mode()(model), torch.cat(batch)).result()
        batches.append(_whole(_pooled(output), name))
    return np.concatenate(batches) if batches else np.zeros((0, 0), np.float32)


def embedding_name(column: str) -> str:
    """What a feature calls the vectors of a column's pictures, since its code can load no model."""
    return column + ENDING


def embedded_column(name: str) -> str | None:
    """The column that an `embedding_name` stands for."""
    return name.removesuffix(ENDING) if name.endswith(ENDING) else None


def as_cells(vectors: NDArray[np.floating]) -> "pd.Series[str]":
    """Each vector, at length 1, as a cell of text. One that has a NaN is missing."""
    with np.errstate(invalid="ignore"):
        units = (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype("<f2")
    cells = [base64.b64encode(unit.tobytes()).decode() for unit in units]
    return pd.Series(cells, dtype="str").mask(np.isnan(units).any(axis=1))


def from_cells(cells: "pd.Series[Any]") -> NDArray[np.float64]:
    """Shape (cells, dimensions), with NaN for a missing cell."""
    present = cells.notna().to_numpy()
    found = [np.frombuffer(base64.b64decode(c, validate=True), "<f2") for c in cells[present]]
    vectors = np.full((len(cells), len(found[0]) if found else 1), np.nan)
    if found:
        vectors[present] = np.stack(found)
    return vectors


def _pooled(output: Any) -> NDArray[np.float32]:
    """The model's own summary of each image. A classifier's checkpoint may have no weights for
    that, and then its first token and the mean of the others serve, side by side."""
    pooled = output.get("pooler_output")
    if pooled is not None and pooled.isfinite().all():
        return np.asarray(pooled.flatten(1).float())
    tokens = np.asarray(output.last_hidden_state.float())
    if tokens.ndim == 4:  # a convolutional network has maps: (images, channels, height, width)
        return np.asarray(tokens.mean(axis=(2, 3)))
    return np.hstack([tokens[:, 0], tokens[:, 1:].mean(axis=1)])


def _whole(vectors: NDArray[np.float32], name: str) -> NDArray[np.float32]:
    if not np.isfinite(vectors).all():
        raise ModelUnavailable(
            f"The model “{name}” can't be used: its files lack some of the weights that it needs."
        )
    return vectors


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
    return _without_chance(lambda: library.SentenceTransformer(name, local_files_only=local_only))


def _open_image_model(name: str, local_only: bool) -> tuple[Any, Any]:
    processors = import_module("transformers.models.auto.image_processing_auto").AutoImageProcessor
    models = import_module("transformers").AutoModel
    return (
        processors.from_pretrained(name, local_files_only=local_only, backend="pil"),
        _without_chance(lambda: models.from_pretrained(name, local_files_only=local_only)).eval(),
    )


def _without_chance(load: Callable[[], Any]) -> Any:
    """Weights that a model's files lack are drawn at random as it loads, so two loads differ there.

    They are made NaN, which shows in every output that depends on them, and harms no other.
    """
    torch = import_module("torch")
    before = torch.get_rng_state()
    model = load()
    if not torch.equal(before, torch.get_rng_state()):
        for weights, again in zip(model.parameters(), load().parameters(), strict=True):
            if not torch.equal(weights, again):
                weights.data.fill_(torch.nan)
    return model

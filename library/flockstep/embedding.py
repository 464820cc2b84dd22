"""Embed texts and images, for the server's studies and for releases.

Few releases need torch and transformers, so the kit doesn't require them, and imports them on first
use.
"""

import base64
from collections.abc import Callable, Iterable, Sequence
from importlib import import_module
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.pretrained import ImageFile as ImageFile
from flockstep.pretrained import load_model, model_thread, upright, whole, without_chance

ENDING = ": embedding"
TEXTS_AT_ONCE = 128
IMAGES_AT_ONCE = 8


def text_vectors(
    texts: Sequence[str], name: str, progress: Callable[[float], None] = lambda _: None
) -> NDArray[np.float32]:
    """Shape (texts, dimensions), for at least one text. A repeated text is embedded once."""
    model = load_model(_open_text_model, name)
    distinct = sorted(dict.fromkeys(texts), key=len)  # a batch is padded to its longest
    batches = []
    for start in range(0, len(distinct), TEXTS_AT_ONCE):
        progress(start / len(distinct))
        batch = distinct[start : start + TEXTS_AT_ONCE]
        batches.append(model_thread.submit(model.encode, batch, show_progress_bar=False).result())
    positions = {text: position for position, text in enumerate(distinct)}
    return whole(np.concatenate(batches)[[positions[text] for text in texts]], name)


def image_vectors(files: Iterable[ImageFile], name: str) -> NDArray[np.float32]:
    """Shape (images, dimensions). Files are read a few at a time, so they may be opened lazily."""
    torch = import_module("torch")
    processor, model = load_model(_open_image_model, name)
    pixels = (processor(upright(file), return_tensors="pt")["pixel_values"] for file in files)
    batches = []
    while batch := list(islice(pixels, IMAGES_AT_ONCE)):
        output = model_thread.submit(torch.inference_mode()(model), torch.cat(batch)).result()
        batches.append(whole(_pooled(output), name))
    return np.concatenate(batches) if batches else np.zeros((0, 0), np.float32)


def embedding_name(column: str) -> str:
    """The input name for a picture column's embeddings. Confined code can't load a model."""
    return column + ENDING


def embedded_column(name: str) -> str | None:
    """The column that an `embedding_name` stands for."""
    return name.removesuffix(ENDING) if name.endswith(ENDING) else None


def as_cells(vectors: NDArray[np.floating]) -> "pd.Series[str]":
    """Each vector, normalised to unit length, as base64 text. One with a NaN is missing."""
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
    """One vector for each image: the model's pooled output.

    A classifier's checkpoint may lack the pooler's weights. Then the first token and the mean of
    the other tokens are concatenated.
    """
    pooled = output.get("pooler_output")
    if pooled is not None and pooled.isfinite().all():
        return np.asarray(pooled.flatten(1).float())
    tokens = np.asarray(output.last_hidden_state.float())
    if tokens.ndim == 4:  # a CNN's feature maps: (images, channels, height, width)
        return np.asarray(tokens.mean(axis=(2, 3)))
    return np.hstack([tokens[:, 0], tokens[:, 1:].mean(axis=1)])


def _open_text_model(name: str, local_only: bool) -> Any:
    library = import_module("sentence_transformers")
    return without_chance(lambda: library.SentenceTransformer(name, local_files_only=local_only))


def _open_image_model(name: str, local_only: bool) -> tuple[Any, Any]:
    processors = import_module("transformers.models.auto.image_processing_auto").AutoImageProcessor
    models = import_module("transformers").AutoModel
    return (
        processors.from_pretrained(name, local_files_only=local_only, backend="pil"),
        without_chance(lambda: models.from_pretrained(name, local_files_only=local_only)).eval(),
    )

"""Answer crowd questions for new rows, where people have not."""

import io
from collections.abc import Iterator
from functools import cache
from importlib import import_module
from itertools import islice
from typing import Any

import numpy as np
import pandas as pd

from flockstep.errors import ReleaseError
from flockstep.release.encoding import Floats, encode
from flockstep.release.manifest import Manifest, StandIn

PICTURES_AT_ONCE = 8


def fill_answers(table: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """People's answers are kept. An item is embedded once, however many questions read it."""
    pictures = {column.name for column in manifest.inputs if column.type == "picture"}
    wanted = table[sorted(manifest.optional)].isna().any(axis=1)

    @cache
    def embedded(column: str, model: str) -> pd.DataFrame:
        items = table.loc[wanted, column].dropna()
        embed = _embed_pictures if column in pictures else _embed_texts
        try:
            vectors = embed(list(items), model) if len(items) else np.zeros((0, 0))
        except ImportError as error:
            raise ReleaseError(
                f"This release embeds “{column}”, which needs {error.name}. Install its "
                "requirements.txt, or give people's answers in every row."
            ) from error
        except OSError as error:
            raise ReleaseError(f"“{column}” can't be embedded by {model}: {error}") from error
        return pd.DataFrame(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), items.index)

    filled = {}
    for stand_in in manifest.stand_ins:
        if stand_in.embedding:
            inputs = embedded(stand_in.reads[0].name, stand_in.embedding)
        else:
            inputs = table[wanted]
        given = table[stand_in.column].astype("boolean")
        filled[stand_in.column] = given.fillna(answers(stand_in, inputs)) if len(inputs) else given
    return table.assign(**filled)


def answers(stand_in: StandIn, inputs: pd.DataFrame) -> "pd.Series[Any]":
    """`inputs` are the columns that it reads or, if it reads an embedding, unit vectors."""
    if stand_in.embedding:
        scores = inputs.to_numpy() @ np.array(stand_in.weights)
    else:
        from lightgbm import Booster

        matrix = encode(inputs, stand_in.reads)
        scores = Booster(model_str=stand_in.trees).predict(matrix, raw_score=True, num_threads=1)
    return pd.Series(scores + stand_in.bias > 0, inputs.index, dtype="boolean")


# Only a release that holds an embedding needs these libraries, so the kit doesn't require them.


def _embed_texts(texts: list[str], name: str) -> Floats:
    model = _load("sentence_transformers", "SentenceTransformer", name)
    return np.asarray(model.encode(texts, show_progress_bar=False), np.float64)


def _embed_pictures(files: list[Any], name: str) -> Floats:
    """Each file is a path, or its bytes."""
    torch = import_module("torch")
    processor = _load("transformers.models.auto.image_processing_auto", "AutoImageProcessor", name)
    model, pictures, batches = _load("transformers", "AutoModel", name), _upright(files), []
    while batch := list(islice(pictures, PICTURES_AT_ONCE)):
        with torch.inference_mode():
            pixels = processor(batch, return_tensors="pt")["pixel_values"]
            batches.append(model(pixels).pooler_output.flatten(1).double().numpy())
    return np.concatenate(batches)


def _upright(files: list[Any]) -> Iterator[Any]:
    from PIL import Image, ImageOps

    for file in files:
        with Image.open(io.BytesIO(file) if isinstance(file, bytes) else file) as picture:
            yield ImageOps.exif_transpose(picture).convert("RGB")


@cache
def _load(module: str, kind: str, name: str) -> Any:
    """What is on disk comes first: otherwise every load asks the hub whether it has changed."""
    loader = getattr(import_module(module), kind)
    load = getattr(loader, "from_pretrained", loader)
    options = {"backend": "pil"} if kind == "AutoImageProcessor" else {}
    try:
        return load(name, local_files_only=True, **options)
    except OSError:
        return load(name, **options)

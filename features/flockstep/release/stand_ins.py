"""Answer crowd questions for new rows, where people have not."""

from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from flockstep.embedding import image_vectors, text_vectors
from flockstep.errors import ModelUnavailable, ReleaseError
from flockstep.release.encoding import encode
from flockstep.release.manifest import Manifest, StandIn


def fill_answers(table: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """People's answers are kept. An item is embedded once, however many questions read it."""
    pictures = {column.name for column in manifest.inputs if column.type == "picture"}
    wanted = table[sorted(manifest.optional)].isna().any(axis=1)

    @cache
    def embedded(column: str, model: str) -> pd.DataFrame:
        items = table.loc[wanted, column].dropna()
        embed = image_vectors if column in pictures else text_vectors
        try:
            vectors = embed(list(items), model).astype(float) if len(items) else np.zeros((0, 0))
        except ImportError as error:
            raise ReleaseError(
                f"This release embeds “{column}”, which needs {error.name}. Install its "
                "requirements.txt, or give people's answers in every row."
            ) from error
        except (ModelUnavailable, OSError) as error:
            raise ReleaseError(f"“{column}” can't be embedded. {error}") from error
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

"""Answer crowd questions for new rows, where people have not."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from flockstep.embedding import image_vectors, text_vectors
from flockstep.errors import ModelUnavailable, ReleaseError
from flockstep.release.encoding import encode
from flockstep.release.inputs import conform, says_unknown
from flockstep.release.manifest import Manifest, StandIn
from flockstep.release.trees import Trees, has_unknown
from flockstep.release.unknowns import marked, outputs_from_trees
from flockstep.zero_shot import ask_pictures, ask_texts


def unasked_in(table: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """For each question with a stand-in, the rows that it is to answer, with a fresh index.

    Where people looked and couldn't tell, the answer stays unknown, as it did in training.
    """
    given = table.loc[:, table.columns.isin(manifest.optional)].reset_index(drop=True)
    questions = [column for column in manifest.inputs if column.name in manifest.optional]
    blank = conform(given, questions, manifest).isna()
    return blank & ~given.reindex(columns=blank.columns).apply(says_unknown)


def fill_answers(table: pd.DataFrame, unasked: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """Only where `unasked`. An item is embedded once, however many questions read it."""
    pictures = {column.name for column in manifest.inputs if column.type == "picture"}
    wanted = unasked.any(axis=1)

    @cache
    def embedded(column: str, model: str) -> pd.DataFrame:
        items = table.loc[wanted, column].dropna()
        embed = image_vectors if column in pictures else text_vectors
        with _embedding(column):
            vectors = embed(list(items), model).astype(float) if len(items) else np.zeros((0, 0))
        return pd.DataFrame(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), items.index)

    filled = {}
    for stand_in in manifest.stand_ins:
        if stand_in.question:
            items = table.loc[unasked[stand_in.column], stand_in.reads[0].name].dropna()
            said = _answers_from_words(stand_in, items, pictures=items.name in pictures)
            filled[stand_in.column] = table[stand_in.column].astype("boolean").fillna(said)
            continue
        if stand_in.embedding:
            inputs = embedded(stand_in.reads[0].name, stand_in.embedding)
        else:
            inputs = table[wanted]
        given = table[stand_in.column].astype("boolean")
        inputs = inputs[unasked.loc[inputs.index, stand_in.column]]
        filled[stand_in.column] = given.fillna(answers(stand_in, inputs)) if len(inputs) else given
    return table.assign(**filled)


def _answers_from_words(
    stand_in: StandIn, items: "pd.Series[Any]", *, pictures: bool
) -> "pd.Series[Any]":
    if items.empty:
        return pd.Series(dtype="boolean")
    ask = ask_pictures if pictures else ask_texts
    with _embedding(stand_in.reads[0].name):
        chances = ask(stand_in.question, list(items), stand_in.embedding)["yes"]
    return pd.Series(chances.to_numpy() > 0.5, items.index, dtype="boolean")


@contextmanager
def _embedding(column: str) -> Iterator[None]:
    try:
        yield
    except ImportError as error:
        raise ReleaseError(
            f"This release embeds “{column}”, which needs {error.name}. Install its "
            "requirements.txt, or give people's answers in every row."
        ) from error
    except (ModelUnavailable, OSError) as error:
        raise ReleaseError(f"“{column}” can't be embedded. {error}") from error


def answers(stand_in: StandIn, inputs: pd.DataFrame) -> "pd.Series[Any]":
    """`inputs` are the columns that it reads or, if it reads an embedding, unit vectors.

    It gives no answer where that could hang on an unknown value.
    """
    if stand_in.embedding:
        if inputs.shape[1] != len(stand_in.weights):
            raise ReleaseError(
                f"The stand-in for “{stand_in.column}” was fitted on other vectors than "
                f"“{stand_in.embedding}” gives. Make a new release, or give people's answers."
            )
        scores = inputs.to_numpy() @ np.array(stand_in.weights)
        return pd.Series(scores + stand_in.bias > 0, inputs.index, dtype="boolean")
    trees, reads = Trees(stand_in.trees), stand_in.reads
    if reads[0].learned_gaps is None:
        reads = outputs_from_trees(reads, stand_in.trees)
    matrix = marked(encode(inputs, reads), reads)
    yes = trees.raw_scores(matrix)[:, 0] + stand_in.bias > 0
    in_doubt = has_unknown(matrix)
    if in_doubt.any():
        low, high = (bound[:, 0] + stand_in.bias > 0 for bound in trees.bounds(matrix[in_doubt]))
        in_doubt[in_doubt] = low != high
    return pd.Series(yes, inputs.index, dtype="boolean").mask(in_doubt)

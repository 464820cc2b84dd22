"""Answer crowd questions for new rows, where people have not."""

from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

import numpy as np
import pandas as pd

from flockstep.embedding import image_vectors, text_vectors
from flockstep.errors import ModelUnavailable, ReleaseError
from flockstep.release.encoding import Floats, encode
from flockstep.release.inputs import conform, says_unknown
from flockstep.release.manifest import Manifest, OptionModel, StandIn
from flockstep.release.trees import Trees, has_unknown
from flockstep.release.unknowns import marked, outputs_from_trees
from flockstep.zero_shot import ask_pictures, ask_texts, with_bias


def unasked_in(table: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """For each question with a stand-in, the rows that it is to answer, with a fresh index.

    Where people looked and couldn't tell, the answer stays unknown, as it did in training.
    """
    given = table.loc[:, table.columns.isin(manifest.optional)].reset_index(drop=True)
    questions = [column for column in manifest.inputs if column.name in manifest.optional]
    blank = conform(given, questions, manifest).isna()
    return blank & ~given.reindex(columns=blank.columns).apply(says_unknown)


def fill_answers(table: pd.DataFrame, unasked: pd.DataFrame, manifest: Manifest) -> pd.DataFrame:
    """Fill in the `unasked` answers. An item is embedded once, however many questions read it."""
    pictures = {column.name for column in manifest.inputs if column.type == "picture"}
    wanted = unasked.any(axis=1)

    @cache
    def embedded(column: str, model: str) -> pd.DataFrame:
        items = table.loc[wanted, column].dropna()
        embed = image_vectors if column in pictures else text_vectors
        with _embedding(column):
            vectors = embed(list(items), model).astype(float) if len(items) else np.zeros((0, 0))
        return pd.DataFrame(vectors / np.linalg.norm(vectors, axis=1, keepdims=True), items.index)

    filled: dict[str, pd.Series[Any]] = {}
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
        given = table[stand_in.column].astype("str" if stand_in.options else "boolean")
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
    return pd.Series(
        with_bias(chances, stand_in.bias).to_numpy() > 0.5, items.index, dtype="boolean"
    )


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
    """A stand-in's answers. `inputs` are the columns that it reads, or unit-length embeddings.

    The answer is missing where it could depend on an unknown value.
    """
    models = stand_in.options or [OptionModel("", stand_in.trees, stand_in.weights, stand_in.bias)]
    found = [_scores(stand_in, model, inputs) + model.bias for model in models]
    values: pd.api.extensions.ExtensionArray
    if stand_in.options:
        values = pd.array([model.option for model in models], dtype="str")
    else:  # the model gives the log-odds of yes, so "no" scores 0
        values, found = pd.array([False, True], dtype="boolean"), [np.zeros_like(found[0]), *found]
    scores, low, high = np.stack(found, axis=-1)
    best = scores.argmax(axis=1)
    is_best = np.arange(len(values)) == best[:, None]
    in_doubt = low[is_best] < np.where(is_best, -np.inf, high).max(axis=1)
    return pd.Series(values.take(best), inputs.index).mask(in_doubt)


def _scores(stand_in: StandIn, model: OptionModel, inputs: pd.DataFrame) -> Floats:
    """Shape (3, rows): each row's score, and its lower and upper bounds over unknown values."""
    if stand_in.embedding:
        if inputs.shape[1] != len(model.weights):
            raise ReleaseError(
                f"The stand-in for “{stand_in.column}” was fitted on other vectors than "
                f"“{stand_in.embedding}” gives. Make a new release, or give people's answers."
            )
        return np.tile(inputs.to_numpy() @ np.array(model.weights), (3, 1))
    trees, reads = Trees(model.trees), stand_in.reads
    if reads[0].learned_gaps is None:
        reads = outputs_from_trees(reads, model.trees)
    matrix = marked(encode(inputs, reads), reads)
    scores = np.tile(trees.raw_scores(matrix)[:, 0], (3, 1))
    if (unknown := has_unknown(matrix)).any():
        scores[1:, unknown] = [bound[:, 0] for bound in trees.bounds(matrix[unknown])]
    return scores

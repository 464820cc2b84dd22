"""Each new row's largest contributions to a release's prediction, in the project's vocabulary."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from flockstep.compute.openmp import needing_openmp
from flockstep.release.encoding import Floats
from flockstep.release.folder import Folder, likeliest
from flockstep.release.trees import Trees, has_unknown
from flockstep.tables.schema import Task
from flockstep.vocabulary.contributions import contribution_text, readable_contributions
from flockstep.vocabulary.terms import Vocabulary

LITTLE_WORK = 2_000_000  # rows x splits below which LightGBM is done before numba could load
CELLS_AT_ONCE = 4_000_000


@dataclass(frozen=True)
class Why:
    name: str
    value: str
    contribution: float  # to the prediction, or to the predicted class's probability
    text: str  # in the vocabulary's units


def top_reasons(
    folder: Folder,
    inputs: pd.DataFrame,
    values: list[pd.DataFrame],
    matrix: Floats,
    scores: Floats,
    *,
    most: int,
) -> list[list[Why]]:
    """Each row's `most` largest contributions. Contributions of zero are left out."""
    wording = folder.manifest.wording
    vocabulary = Vocabulary.from_json(wording["vocabulary"])
    contributions = _contributions(folder, vocabulary, matrix, scores)
    sizes = np.abs(vocabulary.fold(contributions))
    leading = np.argsort(-sizes, axis=0, kind="stable")[:most]
    reasons: list[list[Why]] = [[] for _ in scores]
    for index, line in enumerate(vocabulary.lines):
        rows = np.flatnonzero((leading == index).any(axis=0) & (sizes[index] > 0))
        if not len(rows):
            continue
        terms = tuple(vocabulary.terms[position] for position in line.positions)
        alone = replace(vocabulary, terms=terms, concepts=(line.concept,) if line.concept else ())
        table = inputs[list({name for term in terms for name in term.shown_by})].iloc[rows]
        texts = [
            term.texts(table, values[at].iloc[rows].reindex(columns=wording["outputs"][at]))
            for at, term in zip(line.positions, terms, strict=True)
        ]
        amounts = contributions[list(line.positions)][:, rows].T.tolist()
        for row, amount, text in zip(rows.tolist(), amounts, zip(*texts, strict=True), strict=True):
            (one,) = alone.reasons(amount, text)
            about = f"{one.name}: {one.value}" if one.value else one.name
            written = f"{about} ({contribution_text(vocabulary, one.contribution)})"
            stored = one.contribution / vocabulary.scale
            reasons[row].append(Why(one.name, one.value, stored, written))
    return [sorted(row, key=lambda why: -abs(why.contribution)) for row in reasons]


def _contributions(
    folder: Folder, vocabulary: Vocabulary, matrix: Floats, scores: Floats
) -> Floats:
    """Contributions, (features, rows). For classes, they are to each row's predicted class."""
    manifest, outputs = folder.manifest, scores.shape[1]
    task = {0: Task.NUMERIC, 2: Task.BINARY}.get(len(manifest.classes), Task.MULTICLASS)
    starts = np.cumsum([0, *(len(part.outputs) for part in manifest.features)])[:-1]
    shap_values = _explainer(folder.trees, matrix)
    step, parts = CELLS_AT_ONCE // (outputs * (matrix.shape[1] + outputs + 50)) + 1, []
    for start in range(0, len(matrix), step):
        some = scores[start : start + step]
        raw = np.add.reduceat(shap_values(matrix[start : start + step]), starts, axis=1)
        real = readable_contributions(vocabulary, task, some.T - raw.sum(axis=1), raw)[1]
        if task is Task.MULTICLASS:
            parts.append(real[likeliest(some), :, np.arange(len(some))].T)
        else:
            parts.append(real[0] * (2 * likeliest(some) - 1) if task is Task.BINARY else real[0])
    return np.hstack(parts)


def _explainer(trees: Trees, matrix: Floats) -> Callable[[Floats], Floats]:
    """A function from rows of the matrix to their SHAP values, (outputs, columns, rows)."""
    if len(matrix) * trees.n_splits > LITTLE_WORK or has_unknown(matrix).any():
        from flockstep.model.forest.released import shap_values

        return partial(shap_values, trees)
    with needing_openmp():
        from lightgbm import Booster

    booster = Booster(model_str=trees.text)

    def by_lightgbm(rows: Floats) -> Floats:
        found = np.asarray(booster.predict(rows, pred_contrib=True))
        return found.reshape(len(rows), trees.n_outputs, -1)[..., :-1].transpose(1, 2, 0)

    return by_lightgbm

"""Predict new rows with a release, with the reasons. The command, pages and API share this."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from flockstep.errors import ReleaseError
from flockstep.release.encoding import Floats
from flockstep.release.folder import Folder, Runner, class_chances, likeliest
from flockstep.release.manifest import Manifest, Part
from flockstep_explain.releases.reading import Rows
from flockstep_features.reference.parallel import parallel_map
from flockstep_platform.errors import InputError

if TYPE_CHECKING:
    from flockstep_explain.releases.reasons import Why


@dataclass(frozen=True)
class Predicted:
    manifest: Manifest
    scores: Floats
    reasons: "list[list[Why]]"  # for each row, the largest first

    def frame(self) -> pd.DataFrame:
        """`prediction`, a probability for each class, then the reasons."""
        classes = self.manifest.classes
        columns: dict[str, Any] = {"prediction": self._predictions(classes)}
        if classes:
            chances = zip(classes, class_chances(self.scores).T, strict=True)
            columns |= {f"probability_{label}": values for label, values in chances}
        for rank in range(max(map(len, self.reasons), default=0)):
            texts = [row[rank].text if rank < len(row) else "" for row in self.reasons]
            columns[f"reason_{rank + 1}"] = texts
        return pd.DataFrame(columns)

    def records(self) -> list[dict[str, Any]]:
        classes, predictions = self.manifest.classes, self._predictions(self.manifest.class_values)
        chances = class_chances(self.scores).tolist() if classes else [[]] * len(predictions)
        return [
            {
                "prediction": prediction,
                "probabilities": dict(zip(classes, row, strict=True)),
                "reasons": [vars(why) for why in self.reasons[i]] if self.reasons else [],
            }
            for i, (prediction, row) in enumerate(zip(predictions.tolist(), chances, strict=True))
        ]

    def _predictions(self, labels: list[Any]) -> Any:
        return np.array(labels, object)[likeliest(self.scores)] if labels else self.scores[:, 0]


def confined(folder: Folder) -> Runner:
    def run(part: Part, rows: pd.DataFrame) -> pd.DataFrame:
        from flockstep_features.checks.freezing import run_frozen

        return run_frozen(*folder.code(part), rows)

    return run


def predict(folder: Folder, rows: Rows, *, run: Runner, reasons: int) -> Predicted:
    inputs, parts = folder.inputs(rows.table, rows.related), folder.manifest.features
    values = parallel_map(lambda part: folder.values(inputs, part, run), parts)
    matrix = folder.matrix(len(inputs), values)
    scores = folder.raw_scores(matrix)
    if not reasons:
        return Predicted(folder.manifest, scores, [])
    from flockstep_explain.releases.reasons import top_reasons

    why = top_reasons(folder, inputs, values, matrix, scores, most=reasons)
    return Predicted(folder.manifest, scores, why)


@contextmanager
def as_input_errors() -> Iterator[None]:
    try:
        yield
    except ReleaseError as error:
        raise InputError(str(error)) from None

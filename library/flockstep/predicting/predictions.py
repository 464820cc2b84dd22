"""Predict new rows with a release, with the reasons. Every interface shares this."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from flockstep.compute.threads import parallel_map
from flockstep.release.encoding import Floats
from flockstep.release.folder import Folder, Runner, class_chances, likeliest
from flockstep.release.manifest import Manifest
from flockstep.vocabulary.notation import Notation

if TYPE_CHECKING:
    from flockstep.predicting.reasons import Why


@dataclass(frozen=True)
class Predicted:
    manifest: Manifest
    scores: Floats
    reasons: "list[list[Why]]"  # for each row, the largest first
    notes: list[str]

    def frame(self) -> pd.DataFrame:
        """`prediction`, a probability for each class, then the reasons.

        If the vocabulary rescales the target, `prediction_text` has the prediction in the reasons'
        units.
        """
        classes = self.manifest.classes
        columns: dict[str, Any] = {"prediction": self._predictions(classes)}
        if classes:
            chances = zip(classes, class_chances(self.scores).T, strict=True)
            columns |= {f"probability_{label}": values for label, values in chances}
        if self.reasons and self._target.scale != 1 and not classes:
            columns["prediction_text"] = self._texts()
        for rank in range(max(map(len, self.reasons), default=0)):
            texts = [row[rank].text if rank < len(row) else "" for row in self.reasons]
            columns[f"reason_{rank + 1}"] = texts
        return pd.DataFrame(columns)

    def records(self, ids: pd.DataFrame) -> list[dict[str, Any]]:
        classes, predictions = self.manifest.classes, self._predictions(self.manifest.class_values)
        chances = class_chances(self.scores).tolist() if classes else [[]] * len(predictions)
        rows = zip(ids.to_numpy(), predictions.tolist(), self._texts(), chances, strict=True)
        return [
            {
                "ids": dict(zip(ids.columns, names, strict=True)),
                "prediction": prediction,
                "prediction_text": text,
                "probabilities": dict(zip(classes, row, strict=True)),
                "reasons": [vars(why) for why in self.reasons[i]] if self.reasons else [],
            }
            for i, (names, prediction, text, row) in enumerate(rows)
        ]

    @property
    def _target(self) -> Notation:
        return Notation(**self.manifest.wording["vocabulary"]["target"])

    def _texts(self) -> list[str]:
        return self._target.texts(pd.Series(self._predictions(self.manifest.classes)))

    def _predictions(self, labels: list[Any]) -> Any:
        return np.array(labels, object)[likeliest(self.scores)] if labels else self.scores[:, 0]


def predict(
    folder: Folder,
    rows: pd.DataFrame,
    related: Mapping[str, pd.DataFrame],
    *,
    run: Runner,
    reasons: int,
) -> Predicted:
    inputs = folder.inputs(rows, related)
    encoded = parallel_map(lambda part: folder.encoded(inputs, part, run), folder.parts)
    values, matrix = [frame for frame, _ in encoded], np.hstack([block for _, block in encoded])
    scores = folder.raw_scores(matrix)
    notes = folder.notes_on(inputs)
    if not reasons:
        return Predicted(folder.manifest, scores, [], notes)
    from flockstep.predicting.reasons import top_reasons

    why = top_reasons(folder, inputs, values, matrix, scores, most=reasons)
    return Predicted(folder.manifest, scores, why, notes)

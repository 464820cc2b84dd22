"""Predict with a release in this process, reading new rows as `flockstep predict` does."""

from collections.abc import Mapping
from contextlib import ExitStack

import pandas as pd

from flockstep.client.uploads import Data, lined_up, marked
from flockstep.local.data import as_file
from flockstep.predicting.predictions import predict
from flockstep.predicting.reading import read_rows
from flockstep.release.folder import Folder
from flockstep.release.unconfined import Unconfined
from flockstep.tables.schema import ReadOptions


def predictions_for(
    folder: Folder, rows: Data, related: Mapping[str, Data], options: ReadOptions, reasons: int
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """The predictions, and notes on the rows."""
    with ExitStack() as stack:
        files = {name: stack.enter_context(as_file(table)) for name, table in related.items()}
        read = read_rows(
            stack.enter_context(as_file(marked(rows))), files, folder.manifest, options
        )
    run = Unconfined(folder)
    predicted = predict(folder, read.table, read.related, run=run, reasons=reasons)
    frame = predicted.frame()
    if classes := dict(zip(folder.manifest.classes, folder.manifest.class_values, strict=True)):
        frame["prediction"] = frame["prediction"].map(classes)
    return lined_up(read.beside(frame), rows), (*read.notes, *predicted.notes)

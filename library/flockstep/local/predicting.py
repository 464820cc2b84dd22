"""Predict with a release in this process, reading new rows as `flockstep predict` does."""

from collections.abc import Mapping
from contextlib import ExitStack

import pandas as pd

from flockstep.client.releasing import ROW_MARK
from flockstep.client.uploads import Data
from flockstep.errors import InputError
from flockstep.local.data import as_file
from flockstep.predicting.predictions import predict
from flockstep.predicting.reading import read_rows
from flockstep.release.folder import Folder
from flockstep.release.unconfined import Unconfined
from flockstep.tables.schema import ReadOptions


def predictions_for(
    folder: Folder, rows: Data, related: Mapping[str, Data], options: ReadOptions, reasons: int
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """With what the reader noticed."""
    # With a number in each, no row is skipped as empty or taken for a row of units.
    marked = rows.assign(**{ROW_MARK: 1}) if isinstance(rows, pd.DataFrame) else rows
    with ExitStack() as stack:
        files = {name: stack.enter_context(as_file(table)) for name, table in related.items()}
        read = read_rows(stack.enter_context(as_file(marked)), files, folder.manifest, options)
    run = Unconfined(folder)
    frame = predict(folder, read.table, read.related, run=run, reasons=reasons).frame()
    if classes := dict(zip(folder.manifest.classes, folder.manifest.class_values, strict=True)):
        frame["prediction"] = frame["prediction"].map(classes)
    if not isinstance(rows, pd.DataFrame):
        return frame.join(read.beside(frame).drop(columns=frame.columns)), read.notes
    if len(frame) != len(rows):
        raise InputError("The last row looks like a row of totals. Leave it out.")
    return frame.set_axis(rows.index), read.notes

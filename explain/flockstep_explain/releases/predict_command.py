"""`flockstep predict`. It needs no database, so it doesn't start Django."""

import csv
import sys
from argparse import ArgumentParser, Namespace
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING

from flockstep.errors import InputError
from flockstep.model.startup import import_lightgbm_alone
from flockstep.predicting import REASONS
from flockstep.tables.schema import ReadOptions
from flockstep_features import sandbox
from flockstep_platform.command_line import add_read_options, existing_path, printable

if TYPE_CHECKING:
    import pandas as pd


def main(arguments: list[str]) -> None:
    options = parser().parse_args(arguments)
    if options.reasons < 0:
        raise InputError("--reasons can't be negative.")
    files = [] if options.unconfined else options.release.glob("features/*.py")
    if sources := [file.read_text("utf-8", "replace") for file in files]:
        sandbox.warm_up(*sources)
    if options.reasons:
        import_lightgbm_alone()
    try:
        with redirect_stdout(sys.stderr):  # unconfined features may print
            predictions = _predictions(options)
    except sandbox.ConfinementUnavailable as error:
        raise InputError(
            f"{error.refusal} If you trust the release's team, add --unconfined."
        ) from None
    _print_csv(predictions)


def parser() -> ArgumentParser:
    parser = ArgumentParser(
        "flockstep predict",
        description="Predict new rows with a release. Prints CSV: the prediction, then class "
        "probabilities, then any picture's name.",
    )
    parser.add_argument("release", type=existing_path, metavar="DIR", help="or its ZIP")
    parser.add_argument("data", type=existing_path)
    parser.add_argument(
        "--reasons",
        type=int,
        nargs="?",
        const=REASONS,
        default=0,
        metavar="N",
        help=f"add each row's top reasons ({REASONS}, unless N is given)",
    )
    parser.add_argument("--ids", action="store_true", help="start with the rows' ids or names")
    parser.add_argument(
        "--related",
        type=_named_file,
        action="append",
        default=[],
        metavar="NAME=FILE",
        help="the events of a related table that features aggregate",
    )
    parser.add_argument(
        "--unconfined", action="store_true", help="run the release's code with your permissions"
    )
    add_read_options(parser)
    return parser


def _named_file(text: str) -> tuple[str, Path]:
    name, sign, file = text.partition("=")
    if not sign:
        raise InputError(f"Write --related as NAME=FILE, not “{text}”.")
    return name, existing_path(file)


def _predictions(options: Namespace) -> "pd.DataFrame":
    from flockstep.predicting.predictions import predict
    from flockstep.predicting.reading import read_rows
    from flockstep.release.folder import Folder
    from flockstep.release.unconfined import Unconfined
    from flockstep_explain.releases.predicting import as_input_errors, confined

    with as_input_errors():
        folder, related = Folder.at(options.release), dict(options.related)
        for table in folder.manifest.related:
            if table.name not in related:
                raise InputError(f"This release needs events: --related {table.name}=FILE.")
        rows = read_rows(options.data, related, folder.manifest, ReadOptions.among(vars(options)))
        if options.ids and rows.ids.columns.empty:
            raise InputError("The rows have no column of ids or pictures that this release knows.")
        run = Unconfined(folder) if options.unconfined else confined(folder)
        predicted = predict(folder, rows.table, rows.related, run=run, reasons=options.reasons)
    for note in (*rows.notes, *predicted.notes):
        print(printable(note), file=sys.stderr)
    frame = predicted.frame()
    return rows.beside(frame) if options.ids else rows.with_picture_names(frame)


def _print_csv(frame: "pd.DataFrame") -> None:
    """Arrow formats floats several times as fast as pandas, but would quote every text."""
    import pyarrow as pa

    columns = (pa.array(values).cast(pa.string()).to_pylist() for _, values in frame.items())
    writer = csv.writer(sys.stdout, lineterminator="\n")
    writer.writerow(frame.columns)
    writer.writerows(zip(*columns, strict=True))

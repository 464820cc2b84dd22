import sys
from argparse import ArgumentParser
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flockstep_explain.releases.findings import REASONS
from flockstep_features import sandbox
from flockstep_features.reference.startup import import_lightgbm_alone
from flockstep_features.sandbox.limits import Limits
from flockstep_features.sandbox.pool import with_child
from flockstep_platform.command_line import add_read_options, existing_path
from flockstep_platform.errors import InputError
from flockstep_platform.management.base import FlockstepCommand
from flockstep_platform.tables.schema import ReadOptions

if TYPE_CHECKING:
    from flockstep.release.folder import Folder, Runner


def named_file(text: str) -> tuple[str, Path]:
    name, sign, file = text.partition("=")
    if not sign:
        raise InputError(f"Write --related as NAME=FILE, not “{text}”.")
    return name, existing_path(file)


class Command(FlockstepCommand):
    help = "Predict new rows with a release. Prints CSV: the prediction, then class probabilities."
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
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
        parser.add_argument("--ids", action="store_true", help="start with the rows' ids")
        parser.add_argument(
            "--related",
            type=named_file,
            action="append",
            default=[],
            metavar="NAME=FILE",
            help="the events of a related table that features aggregate",
        )
        add_read_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["reasons"] < 0:
            raise InputError("--reasons can't be negative.")
        files = options["release"].glob("features/*.py")
        if sources := [file.read_text("utf-8", "replace") for file in files]:
            sandbox.warm_up(*sources)
        import_lightgbm_alone()
        from flockstep.release.folder import Folder
        from flockstep_explain.releases.new_rows import read_new_rows
        from flockstep_explain.releases.predicting import as_input_errors, predict

        with as_input_errors(), redirect_stdout(sys.stderr):  # unconfined features may print
            folder = Folder.at(options["release"])
            related = dict(options["related"])
            for table in folder.manifest.related:
                if table.name not in related:
                    raise InputError(f"This release needs events: --related {table.name}=FILE.")
            rows = read_new_rows(
                options["data"], related, folder.manifest, ReadOptions.among(options)
            )
            for note in rows.notes:
                self.note(note)
            run = self._runner(folder)
            frame = predict(folder, rows, run=run, reasons=options["reasons"]).frame()
        if options["ids"]:
            if rows.ids.columns.empty:
                raise InputError("The rows have no id column that this release knows of.")
            frame = rows.beside(frame)
        self.stdout.write(frame.to_csv(index=False, lineterminator="\n"))

    def _runner(self, folder: "Folder") -> "Runner":
        """Settled before any of the release's code has run, so that none can sway it."""
        from flockstep.release.unconfined import Unconfined
        from flockstep_explain.releases.predicting import confined

        if any(part.file is not None for part in folder.manifest.features):
            try:
                with_child("", Limits(), lambda child: None)
            except sandbox.ConfinementUnavailable:
                self.note("This machine can't confine code, so the release's runs unconfined.")
                return Unconfined(folder)
        return confined(folder)

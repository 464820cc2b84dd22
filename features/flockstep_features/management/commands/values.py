import sys
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import TYPE_CHECKING, Any

from flockstep.errors import InputError
from flockstep.tables.schema import ReadOptions, Setup
from flockstep_features import sandbox
from flockstep_features.sandbox.pool import with_child
from flockstep_features.submitting.sources import SourceFile, read_sources
from flockstep_platform.command_line import add_read_options, existing_path
from flockstep_platform.management.base import FlockstepCommand

if TYPE_CHECKING:
    from flockstep.checks.run import Checked


class Command(FlockstepCommand):
    help = (
        "Fit each feature file on the whole table, confined, and write the n-th file's output "
        "to DIR/n.csv. No checks are run. A file that fails is reported, and the rest go on."
    )
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("data", type=existing_path)
        parser.add_argument("files", nargs="+", type=existing_path, metavar="file")
        parser.add_argument(
            "--target", required=True, metavar="COL", help="the column passed to `fit` as y"
        )
        parser.add_argument("--out", required=True, type=Path, metavar="DIR")
        add_read_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["out"].is_file():
            raise InputError(f"“{options['out']}” is a file. --out names a folder.")
        sources = [source for path in options["files"] for source in read_sources(path)]
        sandbox.warm_up(*(source.text for source in sources))
        from flockstep.checks.run import PARALLEL_FITS, compute_feature
        from flockstep.tables.reading import find_column
        from flockstep.tables.targets import read_target
        from flockstep.tables.uploads import read_upload

        name = options["target"]
        table = read_upload(
            options["data"], ReadOptions.among(options), target=name, convert=False
        ).table
        name = find_column(name, table.frame.columns)
        target = read_target(table, name, Setup(name))
        readable = table.frame.drop(columns=name)
        options["out"].mkdir(parents=True, exist_ok=True)

        def compute(source: SourceFile) -> "Checked | None":
            if source.problem:
                return None
            forbidden = {name: "the target"}
            return compute_feature(
                source.text, table=readable, target=target, forbidden=forbidden, runner=with_child
            )

        with ThreadPoolExecutor(PARALLEL_FITS) as pool:
            outcomes = zip(sources, pool.map(compute, sources), strict=True)
            written = [
                self._report(source, checked, options["out"] / f"{number}.csv")
                for number, (source, checked) in enumerate(outcomes, 1)
            ]
        if not any(written):
            sys.exit(1)

    def _report(self, source: SourceFile, checked: "Checked | None", out: Path) -> bool:
        out.unlink(missing_ok=True)  # so that an earlier run's output isn't mistaken for this one's
        if checked is None:
            self._tell(source.problem)
            return False
        self._tell(*(f"| {line}" for line in checked.printed.splitlines()))
        if failure := checked.failure:
            place = f"{source.file}:{failure.line}" if failure.line else source.file
            self._tell(f"{place}: {failure.message}", f"  {failure.advice}")
        if checked.values is None:
            return False
        frame = checked.values.frames[0]
        booleans = dict.fromkeys(frame.select_dtypes(["bool", "boolean"]), "Int8")
        frame.astype(booleans).to_csv(out, index=False)
        self.stdout.write(f"{out}\t{source.file}")
        return True

    def _tell(self, *lines: str) -> None:
        for line in lines:  # `note` removes control characters from the feature's output
            self.note(line)

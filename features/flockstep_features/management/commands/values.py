import sys
from argparse import ArgumentParser
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from flockstep_features import sandbox
from flockstep_features.sources import SourceFile, read_sources
from flockstep_platform.errors import InputError
from flockstep_platform.management.base import (
    FlockstepCommand,
    add_read_options,
    existing_path,
    read_options,
)
from flockstep_platform.tables.schema import Setup


class Command(FlockstepCommand):
    help = (
        "Fit each feature file on the whole table, confined, and write the n-th file's output "
        "to DIR/n.csv. No checks are run. A file that fails is reported, and the rest go on."
    )
    uses_database = False

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("data", type=existing_path)
        parser.add_argument("files", nargs="+", type=existing_path, metavar="file")
        parser.add_argument("--target", required=True, metavar="COL", help="gives `fit` its labels")
        parser.add_argument("--out", required=True, type=Path, metavar="DIR")
        add_read_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        sandbox.warm_up()
        from flockstep_features.checks.run import PARALLEL_FITS, Checked, compute_feature
        from flockstep_platform.tables.reading import find_column
        from flockstep_platform.tables.targets import read_target
        from flockstep_platform.tables.uploads import read_upload

        name = options["target"]
        table = read_upload(
            options["data"], read_options(options), target=name, convert=False
        ).table
        name = find_column(name, table.frame.columns)
        target = read_target(table, name, Setup(name))
        readable = table.frame.drop(columns=name)
        sources = [source for path in options["files"] for source in _sources_or_error(path)]
        options["out"].mkdir(parents=True, exist_ok=True)

        def compute(source: SourceFile | InputError) -> Checked | None:
            if isinstance(source, InputError):
                return None
            return compute_feature(
                source.text, table=readable, target=target, forbidden={name: "the target"}
            )

        written = 0
        with ThreadPoolExecutor(PARALLEL_FITS) as pool:
            for number, checked in enumerate(pool.map(compute, sources), 1):
                source, out = sources[number - 1], options["out"] / f"{number}.csv"
                out.unlink(missing_ok=True)  # an earlier run's file must not pass for this one's
                if checked is None or isinstance(source, InputError):
                    self.note(str(source))
                    continue
                self._tell(*(f"| {line}" for line in checked.printed.splitlines()))
                if failure := checked.failure:
                    place = f"{source.file}:{failure.line}" if failure.line else source.file
                    self._tell(f"{place}: {failure.message}", f"  {failure.advice}")
                elif checked.values:
                    frame = checked.values.frames[0]
                    booleans = dict.fromkeys(frame.select_dtypes(["bool", "boolean"]), "Int8")
                    frame.astype(booleans).to_csv(out, index=False)
                    self.stdout.write(f"{out}\t{source.file}")
                    written += 1
        if not written:
            sys.exit(1)

    def _tell(self, *lines: str) -> None:
        for line in lines:  # what submitted code wrote must not be able to steer the terminal
            self.note("".join(char if char.isprintable() else " " for char in line))


def _sources_or_error(path: Path) -> list[SourceFile] | list[InputError]:
    """A file that can't be read keeps its place in the numbering."""
    try:
        return read_sources(path)
    except InputError as error:
        return [error]

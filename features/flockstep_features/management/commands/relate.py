from argparse import ArgumentParser
from typing import Any

from flockstep.tables.schema import ReadOptions
from flockstep_features.data_versions.commands import VersionCommand
from flockstep_features.data_versions.services import complete_link, start_relating
from flockstep_platform.command_line import add_exclude, add_read_options, existing_path
from flockstep_platform.management.base import find_project
from flockstep_platform.projects.uploads import stage_path


class Command(VersionCommand):
    help = "Add events, a lookup table or an undated table, or replace the one of this name."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument(
            "data",
            type=existing_path,
            help="the file; with no dates and no --undated, it is a lookup table",
        )
        parser.add_argument("--name", help="the name that features use (default: the file's name)")
        parser.add_argument("--key", metavar="COL", help="the project's column to join on")
        parser.add_argument(
            "--cutoff",
            metavar="COL",
            help="the project's date column: a row sees only events before it",
        )
        parser.add_argument(
            "--event-key",
            metavar="COL",
            help="the file's column to join on (default: same as --key)",
        )
        parser.add_argument(
            "--event-time",
            metavar="COL",
            help="the file's column that says when an event became known",
        )
        parser.add_argument(
            "--undated",
            action="store_true",
            help="many rows for each key, all of them known when a prediction is made",
        )
        parser.add_argument(
            "--lookup",
            action="store_true",
            help="one row for each key; needed only to replace a table of another kind",
        )
        add_exclude(parser, "columns filled in after a prediction is made (default: as before)")
        add_read_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        project, path = find_project(options["project"]), options["data"]
        name = options["name"] or path.stem
        job = start_relating(
            project=project,
            name=name,
            link=complete_link(project, name, options),
            upload=stage_path(path),
            exclude=options["exclude"],
            reading=ReadOptions.among(options),
        )
        self.see_through(job)

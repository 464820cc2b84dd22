from argparse import ArgumentParser
from typing import Any

from flockstep.tables.schema import ReadOptions
from flockstep_features.data_versions.commands import VersionCommand
from flockstep_features.data_versions.services import start_adding_rows
from flockstep_platform.command_line import add_read_options, existing_path
from flockstep_platform.management.base import find_project
from flockstep_platform.projects.uploads import stage_path


class Command(VersionCommand):
    help = "Add rows to a project's table, as a new version. Its features are computed again."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument(
            "data", type=existing_path, help="a file with the same columns as the table"
        )
        add_read_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        project = find_project(options["project"])
        upload, reading = stage_path(options["data"]), ReadOptions.among(options)
        self.see_through(start_adding_rows(project=project, upload=upload, reading=reading))

from argparse import ArgumentParser
from typing import Any

from flockstep_features.data_versions.commands import VersionCommand
from flockstep_features.data_versions.services import start_unrelating
from flockstep_platform.management.base import find_project


class Command(VersionCommand):
    help = "Delete a related table. First retire any accepted feature that reads it."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("name", help="the related table's name")

    def handle(self, *args: Any, **options: Any) -> None:
        project = find_project(options["project"])
        self.see_through(start_unrelating(project=project, name=options["name"], user=None))

from argparse import ArgumentParser
from typing import Any

from flockstep_features.data_versions.commands import VersionCommand
from flockstep_features.data_versions.services import start_changing_positive
from flockstep_platform.management.base import find_project


class Command(VersionCommand):
    help = "Choose which class of a binary target is the positive one."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("label", metavar="CLASS")

    def handle(self, *args: Any, **options: Any) -> None:
        project = find_project(options["project"])
        self.see_through(
            start_changing_positive(project=project, label=options["label"], user=None)
        )

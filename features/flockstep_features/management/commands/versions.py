from argparse import ArgumentParser
from typing import Any

from flockstep_platform.management.base import FlockstepCommand, find_project
from flockstep_platform.management.printing import print_csv

FIELDS = ["number", "created_at", "n_rows", "n_labelled", "n_holdout", "summary"]


class Command(FlockstepCommand):
    help = "Print the versions of a project's data as CSV, newest first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")

    def handle(self, *args: Any, **options: Any) -> None:
        versions = find_project(options["project"]).versions.values_list(*FIELDS)
        print_csv(self.stdout, FIELDS, versions)

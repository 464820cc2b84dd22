from argparse import ArgumentParser
from typing import Any

from flockstep.errors import InputError
from flockstep_platform.management.base import FlockstepCommand, project_named
from flockstep_platform.projects.settings import delete_project


class Command(FlockstepCommand):
    help = "Delete a project permanently, with its data, studies, features and releases."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--yes", action="store_true", help="confirm the deletion")

    def handle(self, *args: Any, **options: Any) -> None:
        project = project_named(options["project"])
        if not options["yes"]:
            raise InputError(f"This deletes “{project}” and all its work permanently. Add --yes.")
        delete_project(project=project)
        self.stdout.write(f"Deleted {project.slug}.")

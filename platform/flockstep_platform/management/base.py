"""What Flockstep's commands share."""

import sys
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser

from flockstep.errors import InputError
from flockstep_platform import home
from flockstep_platform.command_line import printable
from flockstep_platform.in_use import using_home
from flockstep_platform.jobs.upgrades import finish_upgrades
from flockstep_platform.jobs.withdrawing import withdrawing_if_stopped
from flockstep_platform.models import Project
from flockstep_platform.unconfined import unconfined_if


class FlockstepCommand(BaseCommand):
    """Migrates the database first. If the command fails or is stopped, its jobs are withdrawn."""

    requires_system_checks: list[str] = []
    suppressed_base_arguments = {
        "--force-color",
        "--no-color",
        "--pythonpath",
        "--settings",
        "--traceback",
        "--verbosity",
        "--version",
    }
    uses_database = True
    runs_alone = False  # if true, it refuses to run while any other Flockstep process does

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument(
            "--unconfined",
            action="store_true",
            help="run features' code outside the sandbox: only for code that you trust",
        )
        return parser

    def execute(self, *args: Any, **options: Any) -> str | None:
        with unconfined_if(options.get("unconfined", False)):
            if not self.uses_database:
                return super().execute(*args, **options)
            with using_home(alone=self.runs_alone), withdrawing_if_stopped():
                home.migrate(settings.HOME)
                return super().execute(*args, **options)

    def note(self, text: str) -> None:
        """Print a progress message to standard error."""
        self.stderr.write(printable(text), style_func=str)


def find_project(name: str) -> Project:
    """Return the named project, after finishing any upgrade jobs that are waiting for it."""
    project = project_named(name)
    finish_upgrades(project, announce=lambda text: print(printable(text), file=sys.stderr))
    project.refresh_from_db()
    return project


def project_named(name: str) -> Project:
    """Return the project with this slug (`house-prices`) or name (`House prices`)."""
    projects = Project.objects.order_by("slug")
    found = projects.filter(slug=name).first() or projects.filter(name__iexact=name).first()
    if found is None:
        known = ", ".join(projects.values_list("slug", flat=True))
        hint = f"The projects are: {known}." if known else "Make one with `flockstep create`."
        raise InputError(f"There is no project “{name}”. {hint}")
    return found

"""What Flockstep's commands share."""

import csv
from collections.abc import Iterable, Sequence
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandParser

from flockstep.errors import InputError
from flockstep_platform import home
from flockstep_platform.command_line import printable
from flockstep_platform.in_use import using_home
from flockstep_platform.jobs.withdrawing import withdrawing_if_stopped
from flockstep_platform.models import Project
from flockstep_platform.unconfined import unconfined_if
from flockstep_platform.web.downloads import as_text


class FlockstepCommand(BaseCommand):
    """Sets up the database on first use. If it ends badly, no job that it asked for stays."""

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
    runs_alone = False  # it is refused beside any other Flockstep process

    def create_parser(self, prog_name: str, subcommand: str, **kwargs: Any) -> CommandParser:
        parser = super().create_parser(prog_name, subcommand, **kwargs)
        parser.add_argument(
            "--unconfined",
            action="store_true",
            help="run any features' code with your permissions: only for people you trust",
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
        """Tell of progress, on standard error."""
        self.stderr.write(printable(text), style_func=str)

    def print_csv(self, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        """Other people's text stays text, in a terminal and in a spreadsheet."""
        cells = ([as_text(printable(c)) if isinstance(c, str) else c for c in row] for row in rows)
        csv.writer(self.stdout, lineterminator="\n").writerows([header, *cells])


def find_project(name: str) -> Project:
    """The project with this address (`house-prices`) or name (`House prices`)."""
    projects = Project.objects.order_by("slug")
    found = projects.filter(slug=name).first() or projects.filter(name__iexact=name).first()
    if found is None:
        known = ", ".join(projects.values_list("slug", flat=True))
        hint = f"The projects are: {known}." if known else "Make one with `flockstep create`."
        raise InputError(f"There is no project “{name}”. {hint}")
    return found

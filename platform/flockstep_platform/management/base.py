"""What Flockstep's commands share."""

from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand

from flockstep_platform import home
from flockstep_platform.errors import InputError
from flockstep_platform.models import Project
from flockstep_platform.tables.schema import ReadOptions


class FlockstepCommand(BaseCommand):
    """Sets up the database on first use."""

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

    def execute(self, *args: Any, **options: Any) -> str | None:
        if self.uses_database:
            home.migrate(settings.HOME)
        return super().execute(*args, **options)

    def note(self, text: str) -> None:
        """Tell of progress, on standard error."""
        self.stderr.write(printable(text), style_func=str)


def printable(text: str) -> str:
    """Other people's text must not be able to steer the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)


def find_project(name: str) -> Project:
    """The project with this address (`house-prices`) or name (`House prices`)."""
    projects = Project.objects.order_by("slug")
    found = projects.filter(slug=name).first() or projects.filter(name__iexact=name).first()
    if found is None:
        known = ", ".join(projects.values_list("slug", flat=True))
        hint = f"The projects are: {known}." if known else "Make one with `flockstep create`."
        raise InputError(f"There is no project “{name}”. {hint}")
    return found


def existing_path(text: str) -> Path:
    """An argument type for a file or folder that must be there."""
    path = Path(text)
    if not path.exists():
        raise InputError(f"There is no file “{text}”.")
    return path


def port_number(text: str) -> int:
    if not 0 <= int(text) <= 65535:
        raise ArgumentTypeError(f"{text} is not between 0 and 65535")
    return int(text)


def add_read_options(parser: ArgumentParser) -> None:
    group = parser.add_argument_group("when the file is ambiguous")
    group.add_argument("--date-order", choices=["day-first", "month-first"], default="")
    group.add_argument("--decimal", choices=[".", ","], default="", help="the decimal mark")
    group.add_argument("--encoding", default="", help="such as cp1252")
    group.add_argument("--sheet", default="", help="of a workbook")


def read_options(options: dict[str, Any]) -> ReadOptions:
    return ReadOptions(**{name: options[name] for name in ReadOptions.__dataclass_fields__})

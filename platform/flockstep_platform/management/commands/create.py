from argparse import ArgumentParser
from typing import Any

from flockstep.tables.schema import Kind, ReadOptions, Setup, Task, Use, parse_types
from flockstep.tables.wording import some
from flockstep_platform.command_line import (
    add_exclude,
    add_read_options,
    column_list,
    existing_path,
)
from flockstep_platform.jobs.kinds import kinds_in
from flockstep_platform.jobs.queue import Lane
from flockstep_platform.jobs.runner import finish
from flockstep_platform.management.base import FlockstepCommand
from flockstep_platform.models import Project


class Command(FlockstepCommand):
    help = "Create a project from a table, or from a ZIP of images with a folder per class."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", help="the new project's name")
        parser.add_argument("data", type=existing_path, help="a table, or a ZIP or folder")
        parser.add_argument("--target", required=True, metavar="COL", help="the column to predict")
        parser.add_argument(
            "--id", default="", metavar="COL", help="the column that identifies a row"
        )
        folds = parser.add_mutually_exclusive_group()
        folds.add_argument(
            "--group",
            default="",
            metavar="COL",
            help="keep rows with the same value of COL in one fold",
        )
        folds.add_argument(
            "--time",
            default="",
            metavar="COL",
            help="order the folds by COL, and train on the past only",
        )
        add_exclude(parser, "columns that are unknown at prediction time")
        parser.add_argument(
            "--baseline",
            type=column_list,
            metavar="COL,...|none",
            help="the columns that start in the accepted set (default: all usable ones)",
        )
        parser.add_argument(
            "--task",
            choices=[task.value for task in Task],
            help="default: inferred from the target",
        )
        parser.add_argument(
            "--positive", default="", metavar="CLASS", help="the positive class of a binary target"
        )
        parser.add_argument(
            "--type",
            action="append",
            default=[],
            metavar="COL=TYPE",
            help=f"read a column as one of: {', '.join(Kind)} (repeat for more)",
        )
        add_read_options(parser)

    def handle(self, *args: Any, **options: Any) -> None:
        from flockstep_platform.projects.creation import create_project

        setup = Setup(
            target=options["target"],
            id=options["id"],
            group=options["group"],
            time=options["time"],
            exclude=tuple(options["exclude"] or ()),
            baseline=() if options["baseline"] == ("none",) else options["baseline"],
            task=Task(options["task"]) if options["task"] else None,
            positive=options["positive"],
            types=parse_types(options["type"]),
            reading=ReadOptions.among(options),
        )
        project = create_project(name=options["project"], path=options["data"], setup=setup)
        # The leak checks; scoring is left until the leaderboard is read.
        checks = project.jobs.filter(kind__in=kinds_in(Lane.QUICK))
        finish(checks)
        for note in [*project.notes, *(n for job in checks for n in job.result.get("notes", []))]:
            self.note(note)
        self.note(_next_step(project))
        self.stdout.write(
            f"Created {project.slug}: {project.n_labelled:,} labelled rows, a {project.task} "
            f"target, {project.n_folds} folds and {project.n_holdout:,} rows in the holdout."
        )


def _next_step(project: Project) -> str:
    idle = project.columns.filter(use=Use.INPUT, features=None).values_list("name", flat=True)
    unused = f"The model doesn't use {some(list(idle), 12)} yet. " if idle else ""
    return f"{unused}To have Scout find features: flockstep suggest {project.slug} --submit"

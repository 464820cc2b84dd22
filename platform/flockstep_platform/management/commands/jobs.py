from argparse import ArgumentParser
from typing import Any

from flockstep_platform.management.base import FlockstepCommand, project_named
from flockstep_platform.management.printing import print_csv
from flockstep_platform.models import Job

HEADER = ["id", "project", "kind", "title", "status", "progress", "message", "created_at"]
MOST = 100


class Command(FlockstepCommand):
    help = f"Print every unfinished job and the latest {MOST} others as CSV, newest first."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project", nargs="?", help="default: all projects")

    def handle(self, *args: Any, **options: Any) -> None:
        jobs = project_named(options["project"]).jobs if options["project"] else Job.objects
        ended = jobs.exclude(status__in=Job.UNFINISHED).order_by("-pk").values("pk")[:MOST]
        shown = jobs.filter(status__in=Job.UNFINISHED) | jobs.filter(pk__in=ended)
        fields = ["project__slug" if name == "project" else name for name in HEADER]
        print_csv(self.stdout, HEADER, shown.order_by("-pk").values_list(*fields))

from argparse import SUPPRESS, ArgumentParser
from typing import Any

from flockstep_platform.jobs.worker import work, work_on_one
from flockstep_platform.management.base import FlockstepCommand


class Command(FlockstepCommand):
    help = "Run background jobs. `serve` already starts one worker."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--supervised", action="store_true", help=SUPPRESS)
        parser.add_argument("--attempt", nargs=2, type=int, help=SUPPRESS)

    def handle(self, *args: Any, **options: Any) -> None:
        if options["attempt"]:
            work_on_one(*options["attempt"])
        if not options["supervised"]:
            self.note("Waiting for jobs (Ctrl-C stops it)")
        work(until_stdin_closes=options["supervised"])

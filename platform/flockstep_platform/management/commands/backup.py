from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from flockstep_platform.backups.archive import back_up
from flockstep_platform.management.base import FlockstepCommand


class Command(FlockstepCommand):
    help = "Save the database and the files in one ZIP. The server may be running."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=Path)

    def handle(self, *args: Any, **options: Any) -> None:
        back_up(options["file"])
        self.stdout.write(f"Saved {options['file']}. It holds secrets and labels: keep it private.")

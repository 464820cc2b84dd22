from argparse import ArgumentParser
from typing import Any

from flockstep_platform.backups.archive import restore
from flockstep_platform.command_line import existing_path
from flockstep_platform.management.base import FlockstepCommand


class Command(FlockstepCommand):
    help = "Restore the database and the files from a backup. Stop the server and workers first."
    runs_alone = True

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("file", type=existing_path)
        parser.add_argument(
            "--overwrite", action="store_true", help="replace the existing accounts and projects"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        restore(options["file"], overwrite=options["overwrite"])
        self.stdout.write(f"Restored {options['file']}.")

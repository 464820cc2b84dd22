import signal
from argparse import ArgumentParser
from contextlib import nullcontext
from typing import Any

from flockstep_platform.accounts.invitations import invite_first_owner
from flockstep_platform.command_line import port_number
from flockstep_platform.management.base import FlockstepCommand
from flockstep_platform.serving.server import listen, supervised_worker, warm_up
from flockstep_platform.signals import demo_requested


class Command(FlockstepCommand):
    help = "Run the web server, and a worker for background jobs."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("--demo", action="store_true", help="load the demo projects")
        parser.add_argument(
            "--host",
            default="127.0.0.1",
            help="0.0.0.0 serves the local network too (default: %(default)s)",
        )
        parser.add_argument("--port", type=port_number, default=8000, help="default: %(default)s")
        parser.add_argument(
            "--no-worker", action="store_true", help="start no worker, as they run elsewhere"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        server, url = listen(options["host"], options["port"])
        if options["demo"]:
            demo_requested.send(type(self))
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, signal.default_int_handler)
        with nullcontext() if options["no_worker"] else supervised_worker():
            self.stdout.write(f"Flockstep is at {url}/ (Ctrl-C stops it)")
            if path := invite_first_owner():
                self.stdout.write(f"Make the first account with this one-time link:\n{url}{path}")
            self.stdout.flush()
            warm_up()
            server.run()

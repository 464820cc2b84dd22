from argparse import ArgumentParser
from typing import Any

from django.conf import settings

from flockstep.errors import InputError
from flockstep_platform.accounts.recovery import reset_path
from flockstep_platform.management.base import FlockstepCommand
from flockstep_platform.models import User


class Command(FlockstepCommand):
    help = "Print a password reset link. It works once, and expires after a day."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("username")

    def handle(self, *args: Any, **options: Any) -> None:
        user = User.objects.filter(username__iexact=options["username"]).first()
        if user is None:
            raise InputError(f"Nobody is called “{options['username']}”.")
        self.stdout.write((settings.PUBLIC_URL or "http://127.0.0.1:8000") + reset_path(user))

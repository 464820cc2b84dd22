"""A web server and workers as separate processes on loopback, each of which can be killed."""

import re
import subprocess
from pathlib import Path

from tests.support.caller import Caller
from tests.support.server import PROGRAM, environment, flockstep

MAKE_OWNER = (
    "from flockstep_platform.accounts.tokens import create_token;"
    "from flockstep_platform.models import User;"
    "print(create_token(user=User.objects.create_superuser('owner'), name='script'))"
)
SIGN_IN = (
    "from django.test import Client; from flockstep_platform.models import User; c = Client();"
    "c.force_login(User.objects.get(), 'django.contrib.auth.backends.ModelBackend');"
    "print(c.session.session_key)"
)


class Deployment:
    """With `apart`, each process has a home of its own, so `settings` must name all they share."""

    def __init__(self, folder, *, workers=("worker",), apart=False, **settings):
        self.folder, self.workers = Path(folder), workers
        self.apart, self.settings = apart, settings
        self.processes, self.address = {}, None

    def __enter__(self):
        try:
            for name in (*self.workers, "server"):
                self.start(name)
            token = self.command("shell", "-v0", "-c", MAKE_OWNER).strip()
        except BaseException:
            self.__exit__()
            raise
        self.owner = Caller(self, f"Bearer {token}")
        return self

    def __exit__(self, *error):
        for name in list(self.processes):
            self.kill(name)

    def home(self, name="server"):
        return self.folder / (name if self.apart else "home")

    def log(self, name):
        return (self.folder / f"{name}.log").read_text()

    def command(self, *args):
        done = flockstep(self.home(), *args, **self.settings)
        assert done.returncode == 0, done.stderr
        return done.stdout

    def sign_in(self):
        """The owner as a browser, for fetching pages."""
        session = self.command("shell", "-v0", "-c", SIGN_IN).strip()
        return Caller(self, cookie=f"flockstep_session={session}")

    def call(self, function, *args):
        """Run a module's function with the deployment's database."""
        line = f"import sys; sys.path.append({str(Path(__file__).parents[2])!r});"
        module, _, name = function.rpartition(".")
        self.command("shell", "-v0", "-c", f"{line} from {module} import {name}; {name}(*{args!r})")

    def start(self, name):
        args = ["serve", "--no-worker", "--port", "0"] if name == "server" else ["worker"]
        with (self.folder / f"{name}.log").open("a") as log:
            self.processes[name] = process = subprocess.Popen(
                [*PROGRAM, *args],
                env=environment(self.home(name), **self.settings),
                stdout=subprocess.PIPE,
                stderr=log,
                text=True,
            )
        if name == "server":
            found = re.search(r"http://([^/]+)", process.stdout.readline())
            assert found, self.log(name)
            self.address = found[1]

    def kill(self, name):
        if name == "server":
            self.address = None
        process = self.processes.pop(name)
        process.kill()
        process.wait()
        process.stdout.close()

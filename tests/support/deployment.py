"""A web server and workers as separate processes on loopback, each of which can be killed."""

import json
import re
import subprocess
import time
from http.client import HTTPConnection, HTTPException
from pathlib import Path

from urllib3 import encode_multipart_formdata

from tests.support.server import PROGRAM, environment, flockstep

PATIENCE = 240  # seconds, for anything to happen
MAKE_OWNER = (
    "from flockstep_platform.accounts.tokens import create_token;"
    "from flockstep_platform.models import User;"
    "print(create_token(user=User.objects.create_superuser('owner'), name='script'))"
)


class Unanswered(Exception):
    """The server was down, or said that its database was."""


def eventually(reached):
    deadline = time.monotonic() + PATIENCE
    while time.monotonic() < deadline:
        try:
            if result := reached():
                return result
        except Unanswered:
            pass
        time.sleep(0.05)
    raise TimeoutError(f"Nothing happened in {PATIENCE} s.")


class Deployment:
    """With `apart`, each process has a home of its own, so `settings` must name all they share."""

    def __init__(self, folder, *, workers=("worker",), apart=False, **settings):
        self.folder, self.workers, self.apart, self.settings = (
            Path(folder),
            workers,
            apart,
            settings,
        )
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


class Caller:
    """One connection to the deployment's API, wherever its server is now."""

    def __init__(self, deployment, authorization=""):
        self.deployment, self.authorization = deployment, authorization
        self.address = self.connection = self.used_at = None

    def fetch(self, method, path, body=None, content_type="application/json"):
        address = self.deployment.address
        if address is None:
            raise Unanswered
        if address != self.address or time.monotonic() > self.used_at + 60:  # the server hangs up
            self.address, self.connection = address, HTTPConnection(address, timeout=PATIENCE)
        self.used_at = time.monotonic()
        headers = {"Authorization": self.authorization, "Content-Type": content_type}
        try:
            self.connection.request(method, path, body, headers)
            response = self.connection.getresponse()
            content = response.read()
        except (HTTPException, ConnectionError) as error:
            self.connection.close()
            raise Unanswered from error
        if response.status == 503:
            raise Unanswered(content)
        assert response.status < 300, f"{method} {path}: {response.status} {content[:300]!r}"
        return content

    def call(self, method, path, **body):
        return json.loads(self.fetch(method, path, json.dumps(body) if body else None) or "null")

    def get(self, path):
        return self.call("GET", path)

    def start_import(self, path, **fields):
        form = encode_multipart_formdata(fields | {"file": (path.name, path.read_bytes())})
        return json.loads(self.fetch("POST", "/api/projects/", *form))

    def wait_for(self, job, *, past=("queued", "running")):
        def moved_on():
            now = self.get(f"/api/jobs/{job['id']}/")
            return now if now["status"] not in past else None

        return eventually(moved_on)

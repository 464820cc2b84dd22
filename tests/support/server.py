"""The real program, in processes of its own."""

import atexit
import os
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from flockstep.embedding_models import ENGLISH_MODEL
from tests.support.postgres import Postgres

PROGRAM = [sys.executable, "-P", "-m", "flockstep_platform"]
ON_POSTGRES = os.environ.get("FLOCKSTEP_TEST_DATABASE") == "postgresql"
# In a shell that is set up for a real deployment, these would lead to its data.
DEPLOYMENT = (
    "DATABASE_URL",
    "FLOCKSTEP_ENDPOINT_KEY",
    "FLOCKSTEP_ENDPOINT_URL",
    "FLOCKSTEP_S3_BUCKET",
    "FLOCKSTEP_SECRET_KEY",
    "FLOCKSTEP_SMTP_URL",
    "FLOCKSTEP_UNCONFINED",
    "FLOCKSTEP_URL",
)


def forget_deployment():
    for name in DEPLOYMENT:
        os.environ.pop(name, None)
    os.environ["FLOCKSTEP_SCOUT"] = "on-request"  # or every test's project would be searched
    os.environ["FLOCKSTEP_EMBEDDING_MODEL"] = ENGLISH_MODEL  # it loads sooner than the default


@cache
def shared_postgres():
    postgres = Postgres()
    atexit.register(postgres.close)
    return postgres


def environment(home, **extra):
    forget_deployment()
    if ON_POSTGRES and "DATABASE_URL" not in extra:
        extra["DATABASE_URL"] = shared_postgres().database_for(home)
    return os.environ | {"FLOCKSTEP_HOME": str(home)} | extra


def flockstep(home, *args, **extra_env):
    """Run a command to its end."""
    return subprocess.run(
        [*PROGRAM, *map(str, args)],
        env=environment(home, **extra_env),
        capture_output=True,
        text=True,
        timeout=300,
    )


@dataclass(frozen=True)
class Server:
    url: str
    first_owner_link: str
    home: Path
    process: subprocess.Popen

    @property
    def address(self):
        return self.url.removeprefix("http://")


@contextmanager
def serve(home, *args, program=PROGRAM, cwd=None, **extra_env):
    """`flockstep serve` on a free port, in a home that has no owner yet."""
    process = subprocess.Popen(
        [*program, "serve", "--port", "0", *args],
        env=environment(home, **extra_env),
        cwd=cwd,
        stdout=subprocess.PIPE,
        text=True,
    )
    try:
        printed = "".join(process.stdout.readline() for _ in range(3))
        url, link = re.findall(r"http://\S+", printed)
        yield Server(url.rstrip("/"), link, Path(home), process)
    finally:
        process.send_signal(signal.SIGTERM)
        process.communicate(timeout=30)

"""A PostgreSQL of our own, which listens only on a socket in a private folder."""

import hashlib
import os
import shutil
import signal
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

import psycopg

MISSING = "needs PostgreSQL's server programs (on Debian: apt-get install postgresql)"


def find_postgres():
    """The folder of its programs. Debian keeps it off PATH."""
    found = shutil.which("initdb") or max(
        Path("/usr/lib").glob("postgresql/*/bin/initdb"), default=""
    )
    return Path(found).resolve().parent if found else None


class Postgres:
    def __init__(self, *, durable=False):
        self.programs = find_postgres()
        if self.programs is None:
            raise RuntimeError(MISSING)
        self.folder = Path(tempfile.mkdtemp(prefix="flockstep-pg-"))
        self.options = ["-k", self.folder, "-h", "", *([] if durable else ["-F"])]
        self.how = {"cwd": self.folder}
        if os.geteuid() == 0:  # it refuses to run as root
            shutil.chown(self.folder, "nobody")
            self.how["user"] = "nobody"
        create = ["-D", "data", "-U", "flockstep", "-A", "trust", "-E", "UTF8", "--no-sync"]
        subprocess.run(
            [self.programs / "initdb", *create, "--locale=C.UTF-8"],
            check=True,
            stdout=subprocess.DEVNULL,
            **self.how,
        )
        self.start()

    def __enter__(self):
        return self

    def __exit__(self, *error):
        self.close()

    def url(self, database="postgres"):
        return f"postgresql://flockstep@{quote(str(self.folder), safe='')}/{database}"

    def database_for(self, home):
        """The address of this home's own database, which is made on first use."""
        name = f"home_{hashlib.sha256(str(home).encode()).hexdigest()[:16]}"
        with (
            psycopg.connect(self.url(), autocommit=True) as connection,
            suppress(psycopg.errors.DuplicateDatabase),
        ):
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)

    def start(self):
        with (self.folder / "log").open("a") as log:
            command = [self.programs / "postgres", "-D", "data", *self.options]
            self.process = subprocess.Popen(command, stderr=log, **self.how)
        while self.process.poll() is None:
            with suppress(psycopg.OperationalError), psycopg.connect(self.url()):
                return
            time.sleep(0.05)
        raise RuntimeError((self.folder / "log").read_text())

    def crash(self):
        """Stop at once, with no checkpoint: the next start has to replay the log."""
        self.process.send_signal(signal.SIGQUIT)
        self.process.wait()

    def close(self):
        self.crash()
        shutil.rmtree(self.folder)

"""Homes whose database has its tables already. Copying one is quicker than a first start."""

import atexit
import shutil
import tempfile
from functools import cache
from pathlib import Path

from tests.support.server import ON_POSTGRES, flockstep

DATABASE = "flockstep.sqlite3"


def migrated(home):
    """An empty home, for a test that isn't about the first start."""
    if not ON_POSTGRES:
        home.mkdir(mode=0o700, exist_ok=True)
        copy_new_database(home / DATABASE)
    return home


def copy_new_database(path):
    shutil.copy(_first_home() / DATABASE, path)


@cache
def _first_home():
    home = Path(tempfile.mkdtemp(prefix="flockstep-test-"))
    atexit.register(shutil.rmtree, home, ignore_errors=True)
    flockstep(home, "projects").check_returncode()
    return home

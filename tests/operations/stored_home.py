"""Store this version's home, for later versions to open: `python -m tests.operations.stored_home`.

Run it once for each release that changes a model or a file's format, and keep the older ones.
"""

import tempfile
import zipfile
from importlib.metadata import version
from pathlib import Path

from tests.support.server import flockstep

FOLDER = Path(__file__).parent / "homes"
PRELUDE = f"""
import sys
from django.conf import settings
sys.path.insert(0, {str(FOLDER.parents[2])!r})
settings.ALLOWED_HOSTS.append("testserver")
"""


def run_in(home, code, **settings):
    """Run Python in a home, with the tests importable."""
    done = flockstep(home, "shell", "-v0", "-c", PRELUDE + code, **settings)
    assert done.returncode == 0, done.stderr
    return done.stdout


def main():
    path = FOLDER / f"{version('flockstep')}.zip"
    FOLDER.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        flockstep(home, "migrate").check_returncode()
        run_in(home, "from tests.operations.world import build_world; build_world()")
        flockstep(home, "backup", f"{home}/backup.zip").check_returncode()
        with zipfile.ZipFile(f"{home}/backup.zip") as backup, zipfile.ZipFile(path, "w") as small:
            for name in backup.namelist():
                small.writestr(name, backup.read(name), zipfile.ZIP_DEFLATED)
    print(f"{path}: {path.stat().st_size // 1000} kB")


if __name__ == "__main__":
    main()

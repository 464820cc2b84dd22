"""What an installation holds, used from a folder that has nothing to do with the source."""

import subprocess
import sys
import zipfile
from pathlib import Path
from urllib.request import urlopen

from flockstep.kit import WHEEL_NAME
from tests.support.server import serve

ROOT = Path(__file__).parents[2]
SOURCE_ROOTS = ("library", "platform", "features", "crowd", "explain", "templates")
# The checkout is installed too, so it is taken off the path.
LAUNCH = """
import sys
sys.path = [{site!r}, *(entry for entry in sys.path if entry not in {roots!r})]
from flockstep_platform import cli
assert cli.__file__.startswith({site!r})
cli.main()
"""


def test_the_wheel_holds_every_file_and_serves_from_anywhere(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    [wheel] = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        archive.extractall(tmp_path / "site")
        packed = set(archive.namelist())
    roots = [ROOT / name for name in SOURCE_ROOTS]
    sources = {
        path.relative_to(root).as_posix()
        for root in roots
        for path in root.rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert sources - packed == set()  # the demo's examples among them

    launch = LAUNCH.format(site=str(tmp_path / "site"), roots=[str(root) for root in roots])
    program = [sys.executable, "-P", "-c", launch]
    with serve(tmp_path / "home", "--no-worker", program=program, cwd=tmp_path) as server:
        for path in (
            "sign-in/",
            "ready",
            "static/flockstep/flockstep.css",
            "static/plotly/plotly.min.js",
            f"kit/{WHEEL_NAME}",
        ):
            with urlopen(f"{server.url}/{path}") as response:
                assert response.read()

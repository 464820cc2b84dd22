"""Build a wheel of the kit (this package, without the server) for contributors to install."""

import base64
import hashlib
import io
import re
import zipfile
from functools import cache
from importlib.metadata import Distribution, PackageNotFoundError, distribution
from pathlib import Path


def _installed() -> Distribution:
    """This package is installed either as part of `flockstep` or alone, as `flockstep-kit`."""
    try:
        return distribution("flockstep")
    except PackageNotFoundError:
        return distribution("flockstep-kit")


VERSION = _installed().version

# A name of its own, so that installing it never replaces a server's `flockstep`.
DISTRIBUTION = f"flockstep_kit-{VERSION}"
WHEEL_NAME = f"{DISTRIBUTION}-py3-none-any.whl"
METADATA = f"""\
Metadata-Version: 2.1
Name: flockstep-kit
Version: {VERSION}
Summary: Write features for a Flockstep project, and submit them from a notebook
Requires-Python: >=3.11
Provides-Extra: local
"""
BASE = {"cloudpickle", "lightgbm", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy", "urllib3"}
FOR_LOCAL = {
    "matplotlib",
    "numba",
    "openpyxl",
    "pillow",
    "pillow-heif",
    "python-calamine",
    "shap",
    "time-machine",
    "webencodings",
}
WHEEL = "Wheel-Version: 1.0\nGenerator: flockstep\nRoot-Is-Purelib: true\nTag: py3-none-any\n"


@cache
def build_wheel() -> bytes:
    """The wheel. The build is reproducible: it gives the same bytes every time."""
    kit = Path(__file__).parent
    info = f"{DISTRIBUTION}.dist-info"
    files = {
        path.relative_to(kit.parent).as_posix(): path.read_bytes()
        for path in [*sorted(kit.rglob("*.py")), kit / "py.typed"]
    }
    files |= {
        f"{info}/METADATA": (METADATA + _requirements()).encode(),
        f"{info}/WHEEL": WHEEL.encode(),
    }
    record = "".join(f"{name},sha256={_digest(data)},{len(data)}\n" for name, data in files.items())
    files[f"{info}/RECORD"] = f"{record}{info}/RECORD,,\n".encode()

    wheel = io.BytesIO()
    with zipfile.ZipFile(wheel, "w") as archive:
        for name, data in files.items():
            entry = zipfile.ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, data, zipfile.ZIP_DEFLATED)
    return wheel.getvalue()


def _requirements() -> str:
    """The server's version ranges, so that a feature behaves the same in a notebook."""
    markers = dict.fromkeys(BASE, "") | dict.fromkeys(FOR_LOCAL, '; extra == "local"')
    ranges = (requirement.partition(";")[0] for requirement in _installed().requires or [])
    named = {re.split(r"[^\w.-]", wanted)[0]: wanted for wanted in ranges}
    return "".join(f"Requires-Dist: {named.get(n, n)}{markers[n]}\n" for n in sorted(markers))


def _digest(data: bytes) -> str:
    return base64.urlsafe_b64encode(hashlib.sha256(data).digest()).rstrip(b"=").decode()

"""Hold a release in memory, and write one into a folder."""

import io
import os
import tempfile
import zipfile
from dataclasses import dataclass, field
from importlib.resources.abc import Traversable
from pathlib import Path

from flockstep.errors import InputError
from flockstep.release.earlier_rows import EARLIER_ROWS
from flockstep.release.folder import MANIFEST, MODEL, Folder

TEXTS = ("report.html", "README.txt", "requirements.txt")


@dataclass(frozen=True)
class Packed:
    """A release's ZIP, in memory. Pickling its estimator includes the whole ZIP."""

    content: bytes = field(repr=False)

    def open(self) -> Folder:
        return Folder(zipfile.Path(io.BytesIO(self.content)))


def prepare_folder(out: Path) -> None:
    """Create the folder. Refuse if a release would overwrite files that aren't a release's."""
    if out.is_file():
        raise InputError(f"“{out}” is a file. Give a folder.")
    out.mkdir(parents=True, exist_ok=True)
    if not (out / MANIFEST).is_file():
        for name in (MODEL, EARLIER_ROWS, *TEXTS, "features"):
            if (out / name).exists():
                raise InputError(f"“{out / name}” would be overwritten. Give a new folder.")


def write_folder(source: Traversable, out: Path) -> None:
    """An earlier release in `out` is replaced, but only once all of this one is on the disk."""
    written = _release_files(source)
    earlier = _release_files(out) if (out / MANIFEST).is_file() else []
    with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=out) as scratch:
        for number, name in enumerate(written):
            with Path(scratch, str(number)).open("wb") as file:
                file.write(source.joinpath(name).read_bytes())
                file.flush()
                os.fsync(file.fileno())  # some file systems report a full disk only now
        for name in written:
            (out / name).parent.mkdir(exist_ok=True)
        for number, name in enumerate(written):
            Path(scratch, str(number)).replace(out / name)
    for name in set(earlier).difference(written):  # pip refuses two wheels at once
        (out / name).unlink(missing_ok=True)


def _release_files(folder: Traversable) -> list[str]:
    """The names of the release's own files, ignoring any others in the folder."""
    names = [
        name
        for name in (entry.name for entry in folder.iterdir())
        if name in (MANIFEST, MODEL, EARLIER_ROWS, *TEXTS)
        or Path(name).match("flockstep_kit-*.whl")
    ]
    if "features" in (entry.name for entry in folder.iterdir()):
        for file in (Path(entry.name) for entry in (folder / "features").iterdir()):
            if file.suffix == ".pickle" and file.stem.isdigit():
                names += [f"features/{file.name}", f"features/{file.stem}.py"]
    return names

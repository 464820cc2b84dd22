"""Write a release into a folder on this machine."""

import os
import tempfile
import zipfile
from pathlib import Path

from flockstep.errors import InputError
from flockstep_explain.releases.models import Release


def write_folder(release: Release, out: Path) -> None:
    """An earlier release in `out` is replaced, but only once all of this one is on the disk."""
    source = release.open_folder()
    try:
        with tempfile.TemporaryDirectory(prefix=".unfinished-", dir=out) as scratch:
            earlier = _earlier_files(out)
            written = [file.relative_to(scratch) for file in _copy(source, Path(scratch))]
            for folder in {name.parent for name in written}:
                (out / folder).mkdir(exist_ok=True)
            for name in written:
                Path(scratch, name).replace(out / name)
    except OSError as error:
        raise InputError(
            f"Release {release.number} can't be written to “{out}”: {error.strerror}. It is kept "
            f"in the project, so write it again with --number {release.number}."
        ) from error
    for file in earlier - {out / name for name in written}:
        file.unlink(missing_ok=True)


def _earlier_files(out: Path) -> set[Path]:
    """Those whose names differ from release to release. pip refuses two wheels at once."""
    wheels = out.glob("flockstep_kit-*.whl") if (out / "release.json").is_file() else ()
    states = [state for state in out.glob("features/*.pickle") if state.stem.isdigit()]
    return {*wheels, *states, *(state.with_suffix(".py") for state in states)}


def _copy(folder: zipfile.Path, to: Path) -> list[Path]:
    to.mkdir(exist_ok=True)
    files = []
    for entry in folder.iterdir():
        if entry.is_dir():
            files += _copy(entry, to / entry.name)
            continue
        with (to / entry.name).open("wb") as file:
            file.write(entry.read_bytes())
            file.flush()
            os.fsync(file.fileno())  # some file systems report a full disk no sooner
        files.append(to / entry.name)
    return files

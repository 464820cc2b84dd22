"""Write a stored release into a folder on this machine."""

from pathlib import Path

from flockstep.errors import InputError
from flockstep.release import saving
from flockstep_explain.releases.models import Release


def write_folder(release: Release, out: Path) -> None:
    source = release.open_folder()
    try:
        saving.write_folder(source, out)
    except OSError as error:
        raise InputError(
            f"Release {release.number} can't be written to “{out}”: {error.strerror}. It is kept "
            f"in the project, so write it again with --number {release.number}."
        ) from error

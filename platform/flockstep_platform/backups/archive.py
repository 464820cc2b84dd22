"""Making a backup, and restoring one."""

import shutil
import tempfile
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path

from django.conf import settings
from django.core.exceptions import SuspiciousFileOperation
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import DatabaseError

from flockstep.errors import InputError
from flockstep_platform.backups import database
from flockstep_platform.home import KEY_FILE
from flockstep_platform.models import Project, User
from flockstep_platform.storage.files import files_under
from flockstep_platform.storage.folder import PARTIAL

DATABASE = "flockstep.sqlite3"
FILES = "files/"
FOLDERS = ("projects", "uploads")
# The errors from reading a damaged ZIP, or one that is no backup. RuntimeError means encrypted.
UNSOUND = (
    zipfile.BadZipFile,
    zlib.error,
    DatabaseError,
    EOFError,
    KeyError,
    RuntimeError,
    SuspiciousFileOperation,
    ValueError,
)


def back_up(path: Path) -> None:
    """Write a backup while the server may be running.

    Stored files never change, but a job may add one, or delete one that it has replaced. So files
    are copied both before and after the database, to include every file that the database refers
    to.
    """
    if path.exists():
        raise InputError(f"“{path}” exists already. Choose another name.")
    if not path.parent.is_dir():
        raise InputError(f"There is no folder “{path.parent}”.")
    with tempfile.TemporaryDirectory(dir=path.parent) as scratch:
        snapshot, partial = Path(scratch, DATABASE), Path(scratch, "backup.zip")
        partial.touch(mode=0o600)
        with zipfile.ZipFile(partial, "w") as archive:
            _add_new_files(archive)
            database.save_database(snapshot)
            _add_new_files(archive)
            archive.write(snapshot, DATABASE, zipfile.ZIP_DEFLATED, compresslevel=1)
            archive.writestr(KEY_FILE, settings.SECRET_KEY)
        with database.opened(snapshot):
            saved = set(Project.objects.using(database.ARCHIVE).values_list("key", flat=True))
        if saved - set(Project.objects.values_list("key", flat=True)):
            raise InputError("A project was deleted during the backup. Run it again.")
        partial.replace(path)


def restore(path: Path, *, overwrite: bool) -> None:
    """Restore a backup. Existing data is not touched until the whole backup has been verified."""
    if not overwrite and (User.objects.exists() or Project.objects.exists()):
        raise InputError("There are accounts or projects here. To replace them, add --overwrite.")
    try:
        with zipfile.ZipFile(path) as archive, tempfile.TemporaryDirectory() as scratch:
            if damaged := archive.testzip():
                raise InputError(f"“{path}” is damaged, at {damaged}.")
            key = archive.read(KEY_FILE)
            with database.opened(Path(archive.extract(DATABASE, scratch))):
                names = _restore_files(archive)
                database.replace_rows(source=database.ARCHIVE, target="default")
    except UNSOUND as error:
        raise InputError(f"“{path}” can't be restored as a Flockstep backup: {error}") from error
    (settings.HOME / KEY_FILE).touch(mode=0o600)
    (settings.HOME / KEY_FILE).write_bytes(key)
    for name in set(_stored_files()) - names:
        default_storage.delete(name)


def _stored_files() -> list[str]:
    return [name for folder in FOLDERS for name in files_under(folder)]


def _add_new_files(archive: zipfile.ZipFile) -> None:
    saved = set(archive.namelist())
    for name in _stored_files():
        if FILES + name not in saved and not name.endswith(PARTIAL):
            _add(archive, name)


def _add(archive: zipfile.ZipFile, name: str) -> None:
    """Add a file, unless it was deleted since the listing: then it was a cache or a used upload."""
    with (
        suppress(FileNotFoundError),
        default_storage.open(name) as source,
        archive.open(FILES + name, "w", force_zip64=True) as copy,
    ):
        shutil.copyfileobj(source, copy)


def _restore_files(archive: zipfile.ZipFile) -> set[str]:
    """Restore the files and return their names. Leftovers of killed imports are skipped."""
    folders = {project.folder for project in Project.objects.using(database.ARCHIVE)}
    names = set()
    for entry in archive.infolist():
        name = entry.filename.removeprefix(FILES)
        wanted = name.startswith("uploads/") or "/".join(name.split("/")[:2]) in folders
        if wanted and not entry.is_dir():
            names.add(name)
            if _is_stored(name, entry):
                continue
            default_storage.delete(name)  # if it is there, it is damaged
            with archive.open(entry) as source:
                default_storage.save(name, File(source))
    return names


def _is_stored(name: str, entry: zipfile.ZipInfo) -> bool:
    checksum = 0
    with suppress(FileNotFoundError), default_storage.open(name) as file:
        for chunk in file.chunks():
            checksum = zlib.crc32(chunk, checksum)
        return checksum == entry.CRC
    return False

"""The files of a ZIP or a folder. They are read by name and never unpacked to disk."""

import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from unicodedata import normalize

from flockstep.errors import InputError
from flockstep.tables import limits
from flockstep.tables.wording import quote, some

DAMAGED = "The file is damaged or cut short. Save or upload it again."
_TABLES = {".csv", ".tsv", ".tab", ".xlsx", ".xlsm", ".xlsb", ".xls", ".ods", ".parquet"}
_TABLES |= {".jsonl", ".ndjson"}
_PERHAPS_TABLES = {".txt", ".json", ".data", ".dat"}
_WORKBOOK_PARTS = {"[Content_Types].xml", "META-INF/manifest.xml"}
_UNIX, _UTF8_FLAG = 3, 0x800
_CLUTTER = {"__macosx", "thumbs.db", "desktop.ini"}


@dataclass(frozen=True)
class Member:
    path: PurePosixPath
    size: int
    _read: Callable[[], bytes]

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def read(self, limit: int) -> bytes:
        limits.check_bytes(quote(self.path), self.size, limit)
        try:
            return self._read()
        except (
            zipfile.BadZipFile,
            zlib.error,
            OSError,
            EOFError,
            RuntimeError,
            ValueError,
        ) as error:
            cause = "it has a password" if "password" in str(error) else error
            raise InputError(f"{quote(self.path)} cannot be read: {cause}.") from None


def is_archive(path: Path) -> bool:
    """A folder, or a ZIP that is not a workbook."""
    if path.is_dir() or path.is_fifo():  # reading from a pipe would consume its first bytes
        return path.is_dir()
    try:
        with path.open("rb") as file:
            if file.read(4) not in (b"PK\x03\x04", b"PK\x05\x06"):
                return False
        with zipfile.ZipFile(path) as archive:
            return _WORKBOOK_PARTS.isdisjoint(archive.namelist())
    except OSError as error:
        raise InputError(f"{quote(path.name)} cannot be opened: {error.strerror}.") from None
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        raise InputError(DAMAGED) from None


@contextmanager
def open_archive(path: Path) -> Iterator[list[Member]]:
    """The files in name order, without hidden files or links."""
    if path.is_dir():
        files = (file for file in path.rglob("*") if file.is_file() and not file.is_symlink())
        yield _listed(
            Member(_clean(file.relative_to(path).as_posix()), file.stat().st_size, file.read_bytes)
            for file in files
        )
        return
    with zipfile.ZipFile(path) as archive:
        yield _listed(
            Member(_clean(_name(entry)), entry.file_size, partial(_unpack, archive, entry))
            for entry in archive.infolist()
            if not entry.filename.endswith(("/", "\\"))
        )


def find_table(members: list[Member]) -> Member | None:
    """The archive's one table, chosen by its extension. None if it has no table."""
    tables = [member for member in members if member.suffix in _TABLES]
    if not tables:
        others = [m for m in members if not m.path.stem.lower().startswith(("readme", "licen"))]
        return others[0] if len(others) == 1 and others[0].suffix in _PERHAPS_TABLES else None
    if len(tables) > 1:
        raise InputError(f"There are several tables, {some([m.path for m in tables])}. Keep one.")
    return tables[0]


def _name(entry: zipfile.ZipInfo) -> str:
    """The entry's name. macOS and Linux write UTF-8 but may leave out the flag that says so."""
    if entry.create_system != _UNIX or entry.flag_bits & _UTF8_FLAG:
        return entry.filename
    return entry.orig_filename.encode("cp437").decode(errors="replace")


def _unpack(archive: zipfile.ZipFile, entry: zipfile.ZipInfo) -> bytes:
    with archive.open(entry) as file:
        return file.read(entry.file_size)  # never more than the size that was checked


def _clean(name: str) -> PurePosixPath:
    parts = normalize("NFC", name).replace("\\", "/").split("/")
    return PurePosixPath(*(part for part in parts if part != ".."))


def _listed(members: Iterator[Member]) -> list[Member]:
    listed = []
    for member in members:
        if not any(p.startswith((".", "~$")) or p.lower() in _CLUTTER for p in member.path.parts):
            listed.append(member)
        if len(listed) > limits.MAX_FILES:
            raise InputError(f"There are more than {limits.MAX_FILES:,} files, which is the limit.")
    limits.check_bytes("Unpacked, the upload", sum(m.size for m in listed), limits.MAX_FILE_BYTES)
    return sorted(listed, key=lambda member: member.path)

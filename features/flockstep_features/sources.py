"""Read feature files: one file, a Ballet project's `contrib` folder, or a ZIP of one."""

from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path, PurePosixPath

from flockstep_platform.errors import InputError
from flockstep_platform.tables.archives import Member, is_archive, open_archive

MAX_SOURCE_BYTES = 200_000
MAX_FILES = 2_000


@dataclass(frozen=True)
class SourceFile:
    file: str  # what to call it in messages
    text: str
    author: str  # from a folder named user_<author>; else empty
    name: str  # for a feature that gives itself none


def read_sources(path: Path, name: str = "") -> list[SourceFile]:
    """The feature files at `path`, in order. `name` is what the user calls an uploaded file."""
    shown = PurePosixPath(name or path)
    if not is_archive(path):
        return [_source(shown, Member(shown, path.stat().st_size, path.read_bytes))]
    with open_archive(path) as members:
        code = [m for m in members if m.suffix == ".py" and not m.path.name.startswith("__")]
        # In a whole project, the features are the files under `contrib`.
        code = [member for member in code if "contrib" in member.path.parts] or code
        if len(code) > MAX_FILES:
            raise InputError(f"“{shown}” holds {len(code):,} features; the limit is {MAX_FILES:,}.")
        sources = [_source(shown.joinpath(*member.path.parts), member) for member in code]
    if not (sources := [source for source in sources if source.text.strip()]):
        raise InputError(f"“{shown}” holds no feature files (names ending in .py).")
    return sources


def _source(path: PurePosixPath, member: Member) -> SourceFile:
    try:
        text = decode_source(member.read(MAX_SOURCE_BYTES))
        if "\0" in text:
            raise ValueError
    except (SyntaxError, ValueError, LookupError):
        raise InputError(f"“{path}” is not Python source text. Save it as UTF-8.") from None
    folder = path.parent.name
    author = folder.removeprefix("user_") if folder.startswith("user_") else ""
    words = path.stem.removeprefix("feature_").replace("_", " ").strip()
    # Ballet numbers many files, and every author has a feature_01.py.
    name = f"{author} {words}".strip() if words.isdigit() else words
    return SourceFile(file=str(path), text=text, author=author, name=name or path.stem)

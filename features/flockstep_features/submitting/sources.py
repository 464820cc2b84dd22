"""Read feature files: one file, a Ballet project's `contrib` folder, or a ZIP of one."""

from dataclasses import dataclass
from importlib.util import decode_source
from pathlib import Path, PurePosixPath

from flockstep.errors import InputError
from flockstep.tables.archives import Member, is_archive, open_archive
from flockstep.tables.limits import check_bytes

MAX_SOURCE_BYTES = 200_000
MAX_FILES = 2_000
UNREADABLE_ADVICE = "A feature is one short file of Python. Learn any large lookup table in `fit`."


@dataclass(frozen=True)
class SourceFile:
    file: str  # what to call it in messages
    text: str
    author: str  # from a folder named user_<author>; else empty
    name: str  # used if the feature has no name
    problem: str = ""  # why it could not be read; then it has no text


def read_sources(path: Path, name: str = "") -> list[SourceFile]:
    """The feature files at `path`, in order. `name` is an uploaded file's original name.

    A file that can't be read is still returned, with its `problem`, so the others can be judged.
    """
    shown = PurePosixPath(name or path)
    try:
        if is_archive(path):
            return _read_archive(path, shown)
    except InputError as error:
        return [SourceFile(str(shown), "", "", shown.stem, str(error))]
    member = Member(PurePosixPath(shown.name), path.stat().st_size, path.read_bytes)
    return [_source(shown, member, shown.parent.name)]


def require_readable(sources: list[SourceFile]) -> None:
    """Raise an error if none of the files could be read."""
    if all(source.problem for source in sources):
        raise InputError(sources[0].problem)


def checked_source(source: str, what: str = "The source") -> str:
    check_bytes(what, len(source.encode(errors="replace")), MAX_SOURCE_BYTES)
    if "\0" in source:
        raise InputError(
            f"{what} is not Python source text: it holds null bytes. Save it as UTF-8."
        )
    return source.replace("\r\n", "\n")


def _read_archive(path: Path, shown: PurePosixPath) -> list[SourceFile]:
    folder = path.resolve().name if path.is_dir() else shown.stem
    with open_archive(path) as members:
        code = [m for m in members if m.suffix == ".py" and not m.path.name.startswith("__")]
        # In a whole project, the features are the files under `contrib`.
        code = [member for member in code if "contrib" in member.path.parts] or code
        if len(code) > MAX_FILES:
            raise InputError(f"“{shown}” holds {len(code):,} features; the limit is {MAX_FILES:,}.")
        sources = [_source(shown.joinpath(*member.path.parts), member, folder) for member in code]
    if not (sources := [source for source in sources if source.problem or source.text.strip()]):
        raise InputError(f"“{shown}” holds no feature files (names ending in .py).")
    return sources


def _source(path: PurePosixPath, member: Member, folder: str) -> SourceFile:
    """Read one file. `member.path` is relative to the folder named `folder`."""
    text = problem = ""
    try:
        text = checked_source(decode_source(member.read(MAX_SOURCE_BYTES)), f"“{path}”")
    except (SyntaxError, ValueError, LookupError):
        problem = f"“{path}” is not Python source text. Save it as UTF-8."
    except InputError as error:
        problem = str(error)
    author = _author(path.parent.parts, (folder, *member.path.parent.parts))
    words = path.stem.removeprefix("feature_").replace("_", " ").strip()
    # Ballet numbers many files, and every author has a feature_01.py.
    name = f"{author} {words}".strip() if words.isdigit() else words
    return SourceFile(str(path), text, author, name or path.stem, problem)


def _author(folders: tuple[str, ...], submitted: tuple[str, ...]) -> str:
    """The author's name, from the outermost `user_` folder under `contrib` or in `submitted`.

    Other folders on the path, such as a home folder called user_1, are ignored.
    """
    among = folders[folders.index("contrib") :] if "contrib" in folders else submitted
    return next((name.removeprefix("user_") for name in among if name.startswith("user_")), "")

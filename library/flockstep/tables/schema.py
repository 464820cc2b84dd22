"""The types that describe a table, and the choices that an owner makes about it."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, field, fields
from enum import StrEnum
from typing import Any, Self

from flockstep.errors import InputError

DATE_ORDERS = ("day-first", "month-first")
DECIMAL_MARKS = (".", ",")


class Task(StrEnum):
    BINARY = "binary"
    MULTICLASS = "multiclass"
    NUMERIC = "numeric"


class Kind(StrEnum):
    """What a column holds."""

    NUMBER = "number"
    BOOLEAN = "boolean"
    CATEGORY = "category"
    DATE = "date"
    TEXT = "text"
    IMAGE = "image"


class Use(StrEnum):
    """What a column is for. Features may read all but the target and the unavailable."""

    INPUT = "input"
    TARGET = "target"
    ID = "id"
    GROUP = "group"
    TIME = "time"
    UNAVAILABLE = "unavailable"


BESIDE_THE_INPUTS = (Use.TARGET, Use.ID, Use.UNAVAILABLE)  # never inputs to the model


@dataclass(frozen=True)
class ReadOptions:
    """Options for reading an ambiguous file. An empty one is inferred, or the file is refused."""

    date_order: str = ""  # one of DATE_ORDERS
    decimal: str = ""  # one of DECIMAL_MARKS
    encoding: str = ""
    sheet: str = ""
    header_row: str = ""  # counted from 1, as an editor or a spreadsheet shows it

    @classmethod
    def among(cls, answers: Mapping[str, Any]) -> Self:
        """From a command's options or a request's fields, which may hold other things too."""
        return cls(**{option.name: str(answers.get(option.name) or "") for option in fields(cls)})


@dataclass(frozen=True)
class Format:
    """How a column was read from its first file, so that later files are read the same way.

    The defaults apply to columns from older projects, which have no such record.
    """

    decimal: str = ""  # empty if the file didn't show it
    date_order: str = ""
    last_year: int = 2068  # two-digit years mean the hundred years that end with this one
    unit: str | None = None  # empty for bare numbers
    below_one: float = 1.0  # for a column in %, the share of its values between -1 and 1
    verbatim: bool = False  # "NA" and "null" are kept as text, not read as missing
    white: int = 0  # the pixel value of white in 16-bit pictures


Formats = Mapping[str, Format]


def formats_to_json(formats: Formats) -> dict[str, dict[str, Any]]:
    return {name: asdict(one) for name, one in formats.items()}


def formats_from_json(stored: Mapping[str, Any], names: Iterable[str]) -> dict[str, Format]:
    return {name: Format(**stored.get(name, {})) for name in names}


@dataclass(frozen=True)
class Setup:
    """What the owner says about a table when creating a project."""

    target: str
    id: str = ""
    group: str = ""
    time: str = ""
    exclude: tuple[str, ...] = ()
    baseline: tuple[str, ...] | None = None  # None: every usable column
    task: Task | None = None  # None: read from the target's values
    positive: str = ""  # of a binary target; empty: inferred
    types: Mapping[str, Kind] = field(default_factory=dict)  # overrides the inferred types
    reading: ReadOptions = field(default_factory=ReadOptions)


def parse_types(choices: Iterable[str]) -> dict[str, Kind]:
    """From texts like "zip=category"."""
    types = {}
    for choice in choices:
        name, _, kind = choice.rpartition("=")
        if not name.strip() or kind.strip().lower() not in set(Kind):
            raise InputError(f"Write COLUMN=TYPE, not “{choice}”. The types are {', '.join(Kind)}.")
        types[name.strip()] = Kind(kind.strip().lower())
    return types


class AmbiguityError(InputError):
    """A file can be read in more than one way. `option` is the field of ReadOptions to set."""

    def __init__(self, message: str, option: str = "") -> None:
        super().__init__(message)
        self.option = option

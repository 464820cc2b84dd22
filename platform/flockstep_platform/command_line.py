"""Arguments and printing that commands share. It imports no Django, since `predict` uses it."""

import csv
from argparse import ArgumentParser, ArgumentTypeError
from pathlib import Path

from flockstep.errors import InputError
from flockstep.tables.schema import DATE_ORDERS, DECIMAL_MARKS


def existing_path(text: str) -> Path:
    """An argparse type for a file or folder that must exist."""
    path = Path(text)
    if not path.exists():
        raise InputError(f"There is no file “{text}”.")
    return path


def port_number(text: str) -> int:
    if not 0 <= int(text) <= 65535:
        raise ArgumentTypeError(f"{text} is not between 0 and 65535")
    return int(text)


def column_list(text: str) -> tuple[str, ...]:
    """Names split at commas, as in a CSV line: quote a name that holds one."""
    names = next(csv.reader([text], skipinitialspace=True), [])
    return tuple(name.strip() for name in names if name.strip())


def add_exclude(parser: ArgumentParser, which: str) -> None:
    parser.add_argument(
        "--exclude", type=column_list, action="extend", metavar="COL,...", help=which
    )


def add_read_options(parser: ArgumentParser) -> None:
    """Add the options for ambiguous files. `ReadOptions.among` collects their parsed values."""
    group = parser.add_argument_group("when the file is ambiguous")
    group.add_argument(
        "--date-order", choices=DATE_ORDERS, default="", help="how to read 01/02/2024"
    )
    group.add_argument("--decimal", choices=DECIMAL_MARKS, default="", help="the decimal separator")
    group.add_argument("--encoding", default="", help="the text encoding, such as windows-1252")
    group.add_argument("--sheet", default="", help="the workbook's sheet to read")
    group.add_argument(
        "--header-row",
        default="",
        metavar="N",
        help="the row with the column names, counted from 1",
    )


def printable(text: str) -> str:
    """Replace control characters, so that users' text can't send escape codes to the terminal."""
    return "".join(char if char.isprintable() else " " for char in text)

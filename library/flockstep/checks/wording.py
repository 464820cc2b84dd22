"""Pieces of a failure's message: the line to blame, and the values to show."""

import difflib
import re
from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd

SHOWN_INPUTS = 3


def find_line(source: str, *patterns: str) -> int | None:
    """The first line of code that matches, trying the patterns in order. Else the transformer's."""
    not_code = re.compile(r"\s*(#|(import|from)\b[^;]*$|name\s*=|description\s*=|\"\"\")")
    lines = [(n, line) for n, line in enumerate(source.split("\n"), 1) if not not_code.match(line)]
    for pattern in (*patterns, r"\btransformer\s*=", r"\bFeature\("):
        for number, line in lines:
            if re.search(pattern, line):
                return number
    return None


def quoted(text: str) -> str:
    """A pattern for this text as a string in code."""
    return rf"[\"']{re.escape(text)}[\"']"


def nearest(name: str, names: Iterable[str]) -> str | None:
    """The name that was most likely meant. Letter case, spaces and punctuation don't count."""
    plain = {re.sub(r"[\W_]", "", known).casefold(): known for known in names}
    matches = difflib.get_close_matches(re.sub(r"[\W_]", "", name).casefold(), plain, n=1)
    return plain[matches[0]] if matches else None


def show_value(value: Any) -> str:
    if pd.isna(value):
        return "missing"
    if isinstance(value, float | np.floating):
        return f"{value:.8g}"
    return f"“{value:.40}”" if isinstance(value, str) else str(value)


def show_row(inputs: pd.DataFrame, position: int) -> str:
    """Such as `row 17 (Area = 120, Rooms = 0)`. The index holds the rows' numbers."""
    columns = list(inputs.items())
    cells = [f"{name} = {show_value(cell.iloc[position])}" for name, cell in columns[:SHOWN_INPUTS]]
    more = ", …" if len(columns) > SHOWN_INPUTS else ""
    return f"row {inputs.index[position]} ({', '.join(cells)}{more})"


def normal_source(source: str) -> str:
    """The source with no BOM and with plain newlines, so that line numbers match an editor's."""
    return source.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")

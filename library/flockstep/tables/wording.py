"""Users' names and values, as messages and labels show them."""

import math
from collections.abc import Sequence
from datetime import datetime

import numpy as np


def shorten(text: str, width: int = 60) -> str:
    text = " ".join(text[: 4 * width].split())
    return text if len(text) <= width else text[: width - 1] + "…"


def quote(value: object) -> str:
    return f"“{shorten(spell(value))}”"


def some(values: Sequence[object], most: int = 5) -> str:
    """The first few values, and how many more there are."""
    shown = ", ".join(quote(value) for value in values[:most])
    return shown if len(values) <= most else f"{shown} and {len(values) - most:,} more"


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def spell(value: object) -> str:
    """A value in full, as a person would type it in a cell."""
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    if isinstance(value, float | np.floating):
        return str(value).removesuffix(".0")
    if isinstance(value, datetime):
        return value.isoformat(" ").removesuffix(" 00:00:00")
    return str(value)


def rounded(number: float, digits: int = 3) -> str:
    """At least `digits` significant digits. Four-digit numbers, such as years, get no comma."""
    if number == 0 or not 1e-5 <= abs(number) < 1e15:
        return f"{number + 0.0:.{digits}g}"
    decimals = max(0, digits - 1 - math.floor(math.log10(abs(number))))
    text = f"{number:{',' if abs(number) >= 10_000 else ''}.{decimals}f}"
    return text.rstrip("0").rstrip(".") if decimals else text

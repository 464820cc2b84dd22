"""Translate the option names in a message for pages and for the API.

Messages and notes are written and stored with command-line options in them, such as `--date-order
day-first`. Commands print them unchanged. `for_pages` replaces each option with the label of its
form field, and `for_api` with the name of its request field.
"""

import re
from collections.abc import Callable
from dataclasses import dataclass, field


@dataclass(frozen=True)
class Control:
    """The labels of an option's form field and of its values."""

    label: str
    values: dict[str, str] = field(default_factory=dict)


CONTROLS = {
    "target": Control("What do you want to predict?"),
    "task": Control("The target holds", {"numeric": "Numbers", "multiclass": "Several classes"}),
    "positive": Control("Positive class"),
    "group": Control("Group"),
    "time": Control("Time"),
    "date-order": Control("Date order", {"day-first": "Day first", "month-first": "Month first"}),
    "decimal": Control("Decimal separator", {".": "Point", ",": "Comma"}),
    "encoding": Control("Encoding"),
    "sheet": Control("Sheet"),
    "header-row": Control("Header row"),
    "key": Control("Key of a row"),
    "cutoff": Control("Cutoff of a row"),
    "event-time": Control("Time of an event"),
    "undated": Control("Undated rows"),
    "lookup": Control("One row for each key"),
}
_ROLES = ("group", "time")  # pages offer these as a column's role, not as form fields
_VALUES = {value for control in CONTROLS.values() for value in control.values}
# Quoted text is the user's own, so it is matched only to be left unchanged.
_OPTION = re.compile(
    rf"“[^”]*”|--(?P<option>{'|'.join(CONTROLS)})(?![\w-])"
    rf"(?: (?P<value>{'|'.join(map(re.escape, sorted(_VALUES)))})(?!\w))?"
)


def for_pages(message: str) -> str:
    def control(option: str, value: str | None) -> str:
        found = CONTROLS[option]
        if option in _ROLES:
            return f"the role “{found.label}”"
        return f"“{found.label}: {found.values.get(value, value)}”" if value else f"“{found.label}”"

    return _reworded(message, control)


def for_api(message: str) -> str:
    def request_field(option: str, value: str | None) -> str:
        name = option.replace("-", "_")
        return f"`{name}={value}`" if value else f"`{name}`"

    return _reworded(message, request_field)


def _reworded(message: str, spell: Callable[[str, str | None], str]) -> str:
    return _OPTION.sub(lambda m: spell(m["option"], m["value"]) if m["option"] else m[0], message)

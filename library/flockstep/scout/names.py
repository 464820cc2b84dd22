"""The project's own words for its columns, and the words in a column's name."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

# Runs of capitals, words in any script, and numbers.
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\d_A-Z]+|\d+")


@dataclass(frozen=True)
class Names:
    """Names and units from the project's vocabulary. Any other column keeps its own name."""

    target: str = "target"
    columns: Mapping[str, str] = field(default_factory=dict)
    units: Mapping[str, str] = field(default_factory=dict)
    classes: Sequence[str] = ()  # in code order

    def of(self, column: str) -> str:
        return self.columns.get(column) or spaced(column)


def spaced(name: str) -> str:
    return " ".join(name.replace("_", " ").split()) or name


def words_of(name: str) -> tuple[str, ...]:
    """("bill", "amt", "1") for BILL_AMT1 or billAmt1."""
    return tuple(word.lower() for word in _WORD.findall(name))


def listed(items: Sequence[str]) -> str:
    """ "a, b and c". A long list gives only its ends."""
    if len(items) > 4:
        return f"{items[0]}, {items[1]} … {items[-1]}"
    return " and ".join(filter(None, [", ".join(items[:-1]), items[-1]]))


def capitalised(text: str) -> str:
    return text[:1].upper() + text[1:]

"""Read a value that somebody typed the way that the pages show it."""

import re

from flockstep_explain.readable.notation import Notation
from flockstep_explain.workbench.analysis.conditions import read_number

GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def typed_amount(text: str, notation: Notation) -> float:
    """The number, in real units, of such as "$83,000" or "7 years"."""
    bare = text.replace("−", "-").replace(notation.unit, "").strip()
    return read_number(bare.replace(",", "") if GROUPED.fullmatch(bare) else bare)


def typed_as_stored(text: str, notation: Notation, *, is_number: bool) -> str:
    """The stored value behind a value's label or an amount in real units."""
    for stored, label in notation.labels.items():
        if label.casefold() == text.casefold():
            return stored
    if not is_number or (notation.yes_no and text.casefold() in ("yes", "no")):
        return {"yes": "1", "no": "0"}.get(text.casefold(), text) if notation.yes_no else text
    return f"{typed_amount(text, notation) / notation.scale:.15g}"

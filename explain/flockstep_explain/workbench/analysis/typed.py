"""Parse a value that a user typed in the form that the pages show."""

import re

from flockstep.vocabulary.notation import TRUTHS, Notation
from flockstep_explain.workbench.analysis.conditions import read_number

GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def typed_amount(text: str, notation: Notation) -> float:
    """The number, in real units, in a text such as "$83,000" or "7 years"."""
    bare = text.replace("−", "-").replace(notation.unit, "").strip()
    return read_number(bare.replace(",", "") if GROUPED.fullmatch(bare) else bare)


def keys_labelled(text: str, notation: Notation) -> list[str]:
    """The stored values with this label. Letter case is ignored if none matches exactly."""
    labels = notation.labels.items()
    return [key for key, label in labels if label == text] or [
        key for key, label in labels if label.casefold() == text.casefold()
    ]


def typed_as_stored(text: str, notation: Notation, *, is_number: bool) -> str:
    """The stored value for a label or an amount. A label of several values is kept as it is."""
    if keys := keys_labelled(text, notation):
        return keys[0] if len(keys) == 1 else text
    if notation.yes_no and text.casefold() in TRUTHS:
        return str(int(TRUTHS[text.casefold()]))
    return f"{typed_amount(text, notation) / notation.scale:.15g}" if is_number else text

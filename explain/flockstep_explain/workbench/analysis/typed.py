"""Read a value that somebody typed the way that the pages show it."""

import re

from flockstep.vocabulary.notation import TRUTHS, Notation
from flockstep_explain.workbench.analysis.conditions import read_number

GROUPED = re.compile(r"-?[1-9]\d{0,2}(,\d{3})+(\.\d*)?")


def typed_amount(text: str, notation: Notation) -> float:
    """The number, in real units, of such as "$83,000" or "7 years"."""
    bare = text.replace("−", "-").replace(notation.unit, "").strip()
    return read_number(bare.replace(",", "") if GROUPED.fullmatch(bare) else bare)


def keys_labelled(text: str, notation: Notation) -> list[str]:
    """The stored values that have this label, or else have it in another letter case."""
    labels = notation.labels.items()
    return [key for key, label in labels if label == text] or [
        key for key, label in labels if label.casefold() == text.casefold()
    ]


def typed_as_stored(text: str, notation: Notation, *, is_number: bool) -> str:
    """The stored value behind a label or an amount in real units. A shared label stays as it is."""
    if keys := keys_labelled(text, notation):
        return keys[0] if len(keys) == 1 else text
    if notation.yes_no and text.casefold() in TRUTHS:
        return str(int(TRUTHS[text.casefold()]))
    return f"{typed_amount(text, notation) / notation.scale:.15g}" if is_number else text

"""What the options of a choice question may be."""

import unicodedata
from collections.abc import Sequence

from flockstep.errors import InputError
from flockstep_crowd.models.labels import MAX_OPTIONS

MAX_OPTION_LENGTH = 60


def clean_options(texts: Sequence[str]) -> list[str]:
    """Blank ones are left out. With none left, the question is answered with yes or no."""
    tidy = (unicodedata.normalize("NFC", " ".join(text.split())) for text in texts)
    options = [option for option in tidy if option]
    if options and not 2 <= len(options) <= MAX_OPTIONS:
        raise InputError(
            f"Give 2 to {MAX_OPTIONS} options, not {len(options):,}; or none, for yes or no."
        )
    seen = set()
    for option in options:
        _check(option)
        if option.casefold() in seen:
            raise InputError(f"“{option}” is among the options twice.")
        seen.add(option.casefold())
    return options


def _check(option: str) -> None:
    from flockstep.release.inputs import UNKNOWN_WORDS  # these two are slow to import
    from flockstep.tables.numbers import MISSING

    if len(option) > MAX_OPTION_LENGTH or "\0" in option:
        raise InputError(f"Keep each option to {MAX_OPTION_LENGTH} characters of plain text.")
    if option.lower() in UNKNOWN_WORDS or option in MISSING:
        raise InputError(
            f"In a table, “{option}” means that there is no answer, and people can always say "
            "“can't tell”. Leave that option out, or reword it."
        )

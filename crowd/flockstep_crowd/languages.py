"""The languages that a study can be run in: English, and each that has a catalogue in `locale/`."""

from functools import cache
from pathlib import Path

from django.utils.translation import get_language_info, to_language

LOCALE = Path(__file__).parent / "locale"


@cache
def language_choices() -> list[tuple[str, str]]:
    """Codes such as "zh-hans", with their names in English."""
    folders = (catalogue.parents[1] for catalogue in LOCALE.glob("*/LC_MESSAGES/django.mo"))
    codes = ["en", *sorted(to_language(folder.name) for folder in folders)]
    return [(code, get_language_info(code)["name"]) for code in codes]

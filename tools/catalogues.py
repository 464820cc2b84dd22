"""Bring the catalogues of participants' texts into step with the source, and compile them.

    python -m tools.catalogues [CODE ...]

A CODE, such as `it` or `pt-br`, starts a new catalogue. Babel does the work, so the gettext
programs are not needed.
"""

import sys
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path

from babel.messages import Catalog
from babel.messages.extract import extract
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from django.conf import settings
from django.utils.translation import get_language_info, templatize, to_locale

from flockstep_crowd.languages import LOCALE

ROOT = Path(__file__).parents[1]
SOURCES = ("crowd", "platform", "templates")
KEYWORDS = {"_": None, "gettext": None, "gettext_noop": None}


def source_texts() -> Catalog:
    """Every text that is marked for translation, with the files that it is in."""
    catalogue = Catalog()
    for path, code in _marked_files():
        for _, text, *_ in extract("python", BytesIO(code.encode()), KEYWORDS):
            catalogue.add(text, locations=[(path.name, None)])
    return catalogue


def _marked_files() -> Iterator[tuple[Path, str]]:
    for path in sorted(path for folder in SOURCES for path in (ROOT / folder).rglob("*")):
        if path.suffix == ".py" and "gettext" in (code := path.read_text("utf-8")):
            yield path, code
        elif path.suffix == ".html" and "translate " in (page := path.read_text("utf-8")):
            # Django blanks out all but the calls, which leaves an indentation that Python refuses.
            yield path, "\n".join(line.strip() for line in templatize(page).splitlines())


def catalogue_files() -> list[Path]:
    return sorted(LOCALE.glob("*/LC_MESSAGES/django.po"))


def read_catalogue(path: Path) -> Catalog:
    return read_po(BytesIO(path.read_bytes()), abort_invalid=True)


def start(code: str) -> None:
    get_language_info(code)  # Django must know its name and its direction
    path = LOCALE / to_locale(code) / "LC_MESSAGES" / "django.po"
    path.parent.mkdir(parents=True)
    header = "# The texts that participants see."
    empty = Catalog(to_locale(code), header_comment=header, project="Flockstep", fuzzy=False)
    with path.open("wb") as file:
        write_po(file, empty)


def update(path: Path, texts: Catalog) -> int:
    """Returns how many texts are still to be translated."""
    catalogue = read_catalogue(path)
    catalogue.update(texts, no_fuzzy_matching=True, update_creation_date=False)
    with path.open("wb") as file:
        write_po(file, catalogue, width=0, ignore_obsolete=True)
    with path.with_suffix(".mo").open("wb") as file:
        write_mo(file, catalogue)
    return sum(not message.string for message in catalogue)


def main() -> None:
    settings.configure()
    for code in sys.argv[1:]:
        start(code)
    texts = source_texts()
    for path in catalogue_files():
        print(f"{path.relative_to(ROOT)}: {update(path, texts)} of {len(texts)} to translate")


if __name__ == "__main__":
    main()

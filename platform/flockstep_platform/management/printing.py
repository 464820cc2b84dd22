"""Tables that commands print."""

import csv
from collections.abc import Iterable, Sequence

from django.core.management.base import OutputWrapper

from flockstep_platform.command_line import printable
from flockstep_platform.web.downloads import as_text


def print_csv(out: OutputWrapper, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Other people's text stays text, in a terminal and in a spreadsheet."""
    cells = ([as_text(printable(c)) if isinstance(c, str) else c for c in row] for row in rows)
    csv.writer(out, lineterminator="\n").writerows([header, *cells])

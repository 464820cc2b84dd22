"""Tables that commands print."""

import csv
from collections.abc import Iterable, Sequence

from django.core.management.base import OutputWrapper

from flockstep_platform.command_line import printable
from flockstep_platform.web.downloads import as_text


def print_csv(out: OutputWrapper, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Print CSV in which users' text can't act as a terminal escape or a spreadsheet formula."""
    cells = ([as_text(printable(c)) if isinstance(c, str) else c for c in row] for row in rows)
    csv.writer(out, lineterminator="\n").writerows([header, *cells])

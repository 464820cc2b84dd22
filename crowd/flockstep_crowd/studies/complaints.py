"""The items that participants have reported."""

from collections import defaultdict
from dataclasses import dataclass

from flockstep_crowd.models import Study
from flockstep_crowd.studies.items import Item, show_to_members

MOST_SHOWN = 50


@dataclass(frozen=True)
class Report:
    row: int
    item: Item
    notes: list[str]  # one for each report; it may be empty
    hidden: bool


def read_reports(study: Study) -> list[Report]:
    """The most reported first."""
    notes: defaultdict[int, list[str]] = defaultdict(list, {row: [] for row in study.hidden_rows})
    for task in study.tasks.filter(reported_row__isnull=False).only("reported_row", "report"):
        notes[task.reported_row or 0].append(task.report)
    rows = sorted(notes, key=lambda row: -len(notes[row]))[:MOST_SHOWN]
    return [
        Report(row, item, notes[row], row in study.hidden_rows)
        for row, item in zip(rows, show_to_members(study, rows), strict=True)
    ]

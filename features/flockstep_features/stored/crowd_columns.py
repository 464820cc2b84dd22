"""What a release needs to know about columns of crowd answers. The crowd app provides it."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from flockstep_features.signals import crowd_columns_wanted
from flockstep_platform.jobs.run import Run

if TYPE_CHECKING:
    import pandas as pd

    from flockstep.release.manifest import StandIn


@dataclass(frozen=True)
class CrowdColumn:
    """The series have a value for each row of the table: true, false, an option or unknown."""

    name: str
    by_people: "pd.Series[Any]"
    remark: str  # how good the stand-in is, or why there is none
    stand_in: "StandIn | None" = None  # fitted on development rows alone
    by_stand_in: "pd.Series[Any] | None" = None  # cross-fitted, so no row's own answer was seen
    trusted: bool = False
    options: Sequence[str] = ()  # of a choice question

    @property
    def without_people(self) -> "pd.Series[Any]":
        """The values if nobody labelled the rows: the stand-in's answers, or else all missing."""
        return (
            self.by_people.where(self.by_people.isna())
            if self.by_stand_in is None
            else self.by_stand_in
        )


def crowd_columns(run: Run, names: Collection[str]) -> list[CrowdColumn]:
    if not names:
        return []
    replies: list[tuple[Any, Any]] = crowd_columns_wanted.send(CrowdColumn, run=run, names=names)
    return [column for _, columns in replies for column in columns]

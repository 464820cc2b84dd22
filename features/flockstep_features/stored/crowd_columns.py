"""What a release needs to know of columns that people filled in. The crowd app provides it."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from django.utils.module_loading import autodiscover_modules

from flockstep_platform.jobs.run import Run

if TYPE_CHECKING:
    import pandas as pd

    from flockstep.release.manifest import StandIn


@dataclass(frozen=True)
class CrowdColumn:
    """The series have a value for each row of the table: true, false or unknown."""

    name: str
    by_people: "pd.Series[Any]"
    remark: str  # how good the stand-in is, or why there is none
    stand_in: "StandIn | None" = None  # fitted on development rows alone
    by_stand_in: "pd.Series[Any] | None" = None  # no row's comes from a fit that saw its answer
    trusted: bool = False

    @property
    def without_people(self) -> "pd.Series[Any]":
        """What rows get that nobody labels: the stand-in's answers, or none."""
        return (
            self.by_people.where(self.by_people.isna())
            if self.by_stand_in is None
            else self.by_stand_in
        )


# An app's `for_releases` module adds a function that describes those columns that are its own.
PROVIDERS: list[Callable[[Run, Collection[str]], Iterable[CrowdColumn]]] = []


def crowd_columns(run: Run, names: Collection[str]) -> list[CrowdColumn]:
    if not names:
        return []
    autodiscover_modules("for_releases")
    return [column for describe in PROVIDERS for column in describe(run, names)]

"""Starting Scout's searches, and keeping its suggestions current."""

import base64
from collections.abc import Sequence
from dataclasses import dataclass

from django.conf import settings
from django.db.models import Q, QuerySet

from flockstep.errors import InputError
from flockstep.tables.schema import Use
from flockstep_features.job_kinds import SEARCH, SPARE_SEARCH
from flockstep_features.stored.catalogue import retired_suspects
from flockstep_platform.db.locks import writing
from flockstep_platform.models import Job, Project, User

TITLE = "Scout is searching"
USUAL_SECONDS = 60.0


@dataclass(frozen=True)
class Focus:
    """Some of the development rows, such as a weak slice."""

    description: str
    columns: Sequence[str]  # those that picked the rows
    bits: bytes  # a bit for each development row, as `np.packbits` gives them


def searches(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind__in=[SEARCH.name, SPARE_SEARCH.name]).order_by("pk")


def search_to_show(project: Project) -> Job | None:
    """The running search, or else the latest."""
    return searches(project).filter(status=Job.Status.RUNNING).last() or searches(project).last()


def start_search(
    *,
    project: Project,
    user: User | None,
    seconds: float = USUAL_SECONDS,
    focus: Focus | None = None,
) -> Job:
    """Asking twice starts one search. A member is refused during another; a command is not."""
    with writing(project.pk):
        args: dict[str, object] = {"data": data_key(project), "seconds": seconds}
        if focus is None:
            _waiting_in_spare_time(project).delete()
        else:
            rows = base64.b64encode(focus.bits).decode()
            args |= {"focus": focus.description, "columns": list(focus.columns), "rows": rows}
        job = project.jobs.filter(kind=SEARCH.name, status__in=Job.UNFINISHED).first()
        if job and job.args == args:
            return job
        if job and user is not None:
            raise InputError("Scout is on another search. Wait for it, or cancel it.")
        return SEARCH.start(TITLE, project=project, user=user, **args)


def search_if_due(project: Project) -> None:
    """Scout searches once in spare time for each state of the data."""
    if not settings.SCOUT_UNASKED:
        return
    whole = searches(project).exclude(args__has_key="rows")
    if whole.values_list("args__data", flat=True).last() != data_key(project):
        with writing(project.pk):
            _waiting_in_spare_time(project).delete()
            SPARE_SEARCH.start(
                TITLE, project=project, data=data_key(project), seconds=USUAL_SECONDS
            )


def data_key(project: Project) -> str:
    """Changes with the data's version, and when a column is withheld or retired as a leak.

    A leak leaves little for other features to add, so a search beside it is worth repeating.
    """
    version = Project.objects.values_list("version", flat=True).get(pk=project.pk)
    is_out = Q(use=Use.UNAVAILABLE) | Q(name__in=retired_suspects(project))
    withheld = project.columns.filter(is_out).values_list("pk", flat=True)
    return f"version {version} without {list(withheld)}"


def discard_outdated(project: Project) -> None:
    """Call it in the transaction that hides a column, since a suggestion may quote its values."""
    if not (stored := list(project.suggestions.defer("source"))):
        return
    version = Project.objects.values_list("version", flat=True).get(pk=project.pk)
    withheld = {c.name for c in project.columns.filter(use=Use.UNAVAILABLE).defer("profile")}
    withheld |= retired_suspects(project)
    submitted = set(project.features.filter(by_scout=True).values_list("name", flat=True))
    outdated = [
        one.pk
        for one in stored
        if one.data_version != version
        or one.name in submitted
        or not withheld.isdisjoint([*one.inputs, *one.focus_columns])
    ]
    project.suggestions.filter(pk__in=outdated).delete()


def _waiting_in_spare_time(project: Project) -> QuerySet[Job]:
    return project.jobs.filter(kind=SPARE_SEARCH.name, status=Job.Status.QUEUED)

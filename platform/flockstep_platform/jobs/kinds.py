"""Declaring and starting jobs. Each app lists its kinds in a `job_kinds` module."""

from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from flockstep_platform.access import Visitor, role_in
from flockstep_platform.db.locks import writing
from flockstep_platform.jobs.queue import Lane, announce
from flockstep_platform.models import Job, Project, Role, User

KINDS: dict[str, "JobKind"] = {}
# The jobs that the running command started directly, rather than through another job.
asked_for: ContextVar[list[Job] | None] = ContextVar("asked_for", default=None)


@dataclass(frozen=True)
class JobKind:
    """A type of job.

    `function` is a dotted path, so that only the process that runs it has to import it. It is
    called as `function(run, **args)` and may return a JSON result. After a crash it is called
    again, so its writes belong inside `run.fenced()`.
    """

    name: str  # stored with each job
    function: str
    lane: Lane = Lane.SLOW
    coalesce: bool = False  # of the jobs with equal arguments, one runs and at most one waits
    warm_up: str = ""  # a function that a worker calls as it starts
    role: Role = Role.CONTRIBUTOR  # the lowest role that may start it and read its messages
    upkeep: bool = False  # a follow-up to a change: kept even if the command is stopped
    upgrades: bool = False  # a migration queues it, and commands on its project finish it first
    admits_code: bool = False  # it may run or accept members' code: see `safe_to_run`
    undo: str = ""  # the dotted path of a function that cleans up if the job is withdrawn

    def __post_init__(self) -> None:
        KINDS[self.name] = self

    def allows(self, user: Visitor, project: Project | None) -> bool:
        """Whether the user's current role may start this kind of job."""
        if project is None:
            return True
        role = role_in(user, project)
        return role is not None and role.covers(self.role)

    def start(
        self, title: str, *, project: Project | None = None, user: User | None = None, **args: Any
    ) -> Job:
        """Save the job in the caller's transaction, and send it to the queue when that commits."""
        same = {"kind": self.name, "project": project, "args": args}
        with writing(project.pk if project else None):
            if self.coalesce and (job := Job.objects.filter(status="queued", **same).first()):
                return job
            job = Job.objects.create(title=title, user=user, **same)
            if not self.upkeep and (asked := asked_for.get()) is not None:
                asked.append(job)
            self.announce(job)
        return job

    def start_once(self, title: str) -> None:
        """Start it unless it has been done before, or is under way."""
        if not Job.objects.filter(kind=self.name, status__in=[*Job.UNFINISHED, "done"]).exists():
            self.start(title)

    def announce(self, job: Job) -> None:
        # If this message is lost, the job is only delayed: workers also poll the jobs table.
        transaction.on_commit(lambda: announce(self.lane, job.pk), robust=True)


def kinds_in(lane: Lane) -> list[str]:
    return [name for name, kind in KINDS.items() if kind.lane == lane]

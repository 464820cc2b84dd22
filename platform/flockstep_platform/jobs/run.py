"""One attempt at a job, as the job's function sees it."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db.models import QuerySet
from django.utils import timezone

from flockstep.errors import InputError
from flockstep_platform.db.locks import locking, writing
from flockstep_platform.jobs.kinds import KINDS
from flockstep_platform.models import Job

LEASE = timedelta(seconds=settings.JOB_LEASE_SECONDS)
SECONDS_BETWEEN_REPORTS = 0.25


class Superseded(Exception):
    """The job was cancelled, or handed to another worker, while this run was at it."""


class Run:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._reported_at = 0.0

    def own_row(self) -> QuerySet[Job]:
        """The job's row for as long as this run holds it, and nothing afterwards."""
        return Job.objects.filter(pk=self.job.pk, claim=self.job.claim, status=Job.Status.RUNNING)

    def renew(self, **changes: Any) -> None:
        if not self.own_row().update(lease_until=timezone.now() + LEASE, **changes):
            raise Superseded

    def progress(self, fraction: float, message: str) -> None:
        """Report progress; call it as often as you like. A cancelled job stops here."""
        now = time.monotonic()
        if message != self.job.message or now - self._reported_at > SECONDS_BETWEEN_REPORTS:
            self._reported_at, self.job.message = now, message
            with locking():  # in its turn, or SQLite would put a vote to sleep
                self.renew(progress=fraction, message=message)

    def authorise(self) -> None:
        """Its starter may have been demoted or removed since."""
        job = self.job
        if job.user is not None and not KINDS[job.kind].allows(job.user, job.project):
            raise InputError(f"{job.user} started it, and no longer has the role for that.")

    @contextmanager
    def fenced(self) -> Iterator[None]:
        """A transaction that happens only if the job is still this run's, and still allowed."""
        with writing(self.job.project_id):
            self.renew()
            self.authorise()
            yield

    def done(self, result: dict[str, Any] | None = None) -> None:
        """Finish the job. Inside `fenced()`, the work and its end are written together."""
        with locking():
            self.own_row().update(
                status=Job.Status.DONE, progress=1, message="", result=result or {}
            )

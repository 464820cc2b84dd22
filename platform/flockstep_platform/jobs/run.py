"""One attempt at a job. The job's function uses it to report progress and to write safely."""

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
    """The job was cancelled, or given to another worker, during this attempt."""


class Run:
    def __init__(self, job: Job) -> None:
        self.job = job
        self._reported_at = 0.0

    def own_row(self) -> QuerySet[Job]:
        """A queryset of the job's row, which is empty once this attempt has lost its claim."""
        return Job.objects.filter(pk=self.job.pk, claim=self.job.claim, status=Job.Status.RUNNING)

    def renew(self, **changes: Any) -> None:
        if not self.own_row().update(lease_until=timezone.now() + LEASE, **changes):
            raise Superseded

    def progress(self, fraction: float, message: str) -> None:
        """Report progress; writes are throttled. Raises `Superseded` if the job was cancelled."""
        now = time.monotonic()
        if message != self.job.message or now - self._reported_at > SECONDS_BETWEEN_REPORTS:
            self._reported_at, self.job.message = now, message
            with locking():  # queue for the write lock, or a vote would have to sleep and retry
                self.renew(progress=fraction, message=message)

    def authorise(self) -> None:
        """Fail if the user who started the job has since lost the role for it."""
        job = self.job
        if job.user is not None and not KINDS[job.kind].allows(job.user, job.project):
            raise InputError(f"{job.user} started it, and no longer has the role for that.")

    @contextmanager
    def fenced(self) -> Iterator[None]:
        """A transaction that runs only if this attempt still owns the job and is authorised."""
        with writing(self.job.project_id):
            self.renew()
            self.authorise()
            yield

    def done(self, result: dict[str, Any] | None = None) -> None:
        """Mark the job done. Inside `fenced()`, that commits together with the job's writes."""
        with locking():
            self.own_row().update(
                status=Job.Status.DONE, progress=1, message="", result=result or {}
            )

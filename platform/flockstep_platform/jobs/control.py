"""Who may read a job's messages, cancel it or retry it. This depends on their current role."""

from django.core.exceptions import PermissionDenied
from django.db.models import Q
from django.db.models.functions import Least
from django.shortcuts import get_object_or_404

from flockstep_platform.access import Visitor, member, projects_of, role_in
from flockstep_platform.db.locks import writing
from flockstep_platform.jobs.kinds import KINDS
from flockstep_platform.models import Job, Role

PLAIN_MESSAGES: dict[str, str] = {
    Job.Status.RUNNING: "Under way",
    Job.Status.FAILED: "It failed. An owner of the project can see why.",
    Job.Status.CANCELLED: "It was cancelled.",
}


def job_for(user: Visitor, job_id: int) -> Job:
    """A job of one of the user's projects, or one that is making a project for them."""
    account = member(user)
    visible = Q(project__in=projects_of(account)) | Q(project=None, user=account)
    if account.is_superuser:
        visible |= Q(project=None)
    return get_object_or_404(Job.objects.filter(visible), pk=job_id)


def may_control(user: Visitor, job: Job) -> bool:
    if job.project is None or role_in(user, job.project) == Role.OWNER:
        return True
    return job.user_id == user.pk and _may_start(user, job)


def message_for(user: Visitor, job: Job) -> str:
    """The job's message, or a generic one if the user's role may not start such a job.

    A message may quote the data that the job read, including the holdout.
    """
    if not job.message:
        return ""
    return job.message if _may_start(user, job) else PLAIN_MESSAGES.get(job.status, "")


def as_seen_by(user: Visitor, job: Job) -> Job:
    """Replace the job's message with the one that this user may read. Don't save the result."""
    job.message = message_for(user, job)
    return job


def cancel(*, job: Job, user: Visitor) -> None:
    _require_control(user, job)
    stop(job=job, by=str(user))


def stop(*, job: Job, by: str) -> None:
    """Cancel the job without checking any role. The command line uses this directly."""
    Job.objects.filter(pk=job.pk, status__in=Job.UNFINISHED).update(
        status=Job.Status.CANCELLED, message=f"Cancelled by {by}."
    )


def retry(*, job: Job, user: Visitor) -> None:
    """Queue a stopped job again. If whoever started it has lost the role, `user` takes it over."""
    stopped = Job.objects.filter(pk=job.pk, status__in=[Job.Status.FAILED, Job.Status.CANCELLED])
    with writing(job.project_id):
        _require_control(user, job)
        if stopped.update(
            status=Job.Status.QUEUED,
            message="",
            progress=0,
            crashes=Least("crashes", 1),  # if it has crashed, it still runs in a subprocess
            user=user if job.user and not _may_start(job.user, job) else job.user,
        ):
            KINDS[job.kind].announce(job)


def _may_start(user: Visitor, job: Job) -> bool:
    """During an upgrade, a newer server may have stored a kind that this one doesn't know."""
    return job.kind in KINDS and KINDS[job.kind].allows(user, job.project)


def _require_control(user: Visitor, job: Job) -> None:
    if not may_control(user, job):
        raise PermissionDenied(
            "Only an owner can do that, or whoever started this job and still has the role for it."
        )

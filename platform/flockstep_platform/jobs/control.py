"""What people can see of a job, and do to it. Both go by the role that they have now."""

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
    """A message may quote what the job read, such as the holdout's cells."""
    if not job.message:
        return ""
    return job.message if _may_start(user, job) else PLAIN_MESSAGES.get(job.status, "")


def as_seen_by(user: Visitor, job: Job) -> Job:
    """The job with the message that this user may read. It is for showing, not for saving."""
    job.message = message_for(user, job)
    return job


def cancel(*, job: Job, user: Visitor) -> None:
    _require_control(user, job)
    stop(job=job, by=str(user))


def stop(*, job: Job, by: str) -> None:
    """Cancel it whatever anyone's role is, as whoever can run commands may."""
    Job.objects.filter(pk=job.pk, status__in=Job.UNFINISHED).update(
        status=Job.Status.CANCELLED, message=f"Cancelled by {by}."
    )


def retry(*, job: Job, user: Visitor) -> None:
    """If its starter may no longer start it, it becomes this user's job."""
    stopped = Job.objects.filter(pk=job.pk, status__in=[Job.Status.FAILED, Job.Status.CANCELLED])
    with writing(job.project_id):
        _require_control(user, job)
        if stopped.update(
            status=Job.Status.QUEUED,
            message="",
            progress=0,
            crashes=Least("crashes", 1),  # one that has killed a worker still runs apart
            user=user if job.user and not _may_start(job.user, job) else job.user,
        ):
            KINDS[job.kind].announce(job)


def _may_start(user: Visitor, job: Job) -> bool:
    """During an upgrade, only a newer server may know the job's kind."""
    return job.kind in KINDS and KINDS[job.kind].allows(user, job.project)


def _require_control(user: Visitor, job: Job) -> None:
    if not may_control(user, job):
        raise PermissionDenied(
            "Only an owner can do that, or whoever started this job and still has the role for it."
        )

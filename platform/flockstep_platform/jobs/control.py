"""What people can do to a job."""

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q
from django.shortcuts import get_object_or_404

from flockstep_platform.access import Visitor, member, projects_of, role_in
from flockstep_platform.jobs.kinds import KINDS
from flockstep_platform.models import Job, Role


def job_for(user: Visitor, job_id: int) -> Job:
    """A job of one of the user's projects, or one that is making a project for them."""
    account = member(user)
    visible = Q(project__in=projects_of(account)) | Q(project=None, user=account)
    if account.is_superuser:
        visible |= Q(project=None)
    return get_object_or_404(Job.objects.filter(visible), pk=job_id)


def may_control(user: Visitor, job: Job) -> bool:
    return job.user_id == user.pk or job.project is None or role_in(user, job.project) == Role.OWNER


def cancel(*, job: Job, user: Visitor) -> None:
    _require_control(user, job)
    Job.objects.filter(pk=job.pk, status__in=Job.UNFINISHED).update(
        status=Job.Status.CANCELLED, message=f"Cancelled by {user}."
    )


@transaction.atomic
def retry(*, job: Job, user: Visitor) -> None:
    _require_control(user, job)
    stopped = Job.objects.filter(pk=job.pk, status__in=[Job.Status.FAILED, Job.Status.CANCELLED])
    if stopped.update(status=Job.Status.QUEUED, message="", progress=0, crashes=0):
        KINDS[job.kind].announce(job)


def _require_control(user: Visitor, job: Job) -> None:
    if not may_control(user, job):
        raise PermissionDenied("Only an owner, or whoever started this job, can do that.")

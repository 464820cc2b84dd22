from django.db import models

from flockstep_platform.models.accounts import User
from flockstep_platform.models.projects import Project


class Job(models.Model):
    class Status(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    UNFINISHED = (Status.QUEUED, Status.RUNNING)

    kind = models.CharField(max_length=50)
    args = models.JSONField(default=dict)
    title = models.TextField()
    project = models.ForeignKey(Project, on_delete=models.CASCADE, null=True, related_name="jobs")
    user = models.ForeignKey(User, on_delete=models.SET_NULL, null=True)

    status = models.CharField(max_length=20, choices=Status, default=Status.QUEUED)
    progress = models.FloatField(default=0)
    message = models.TextField(blank=True)  # the current step, or why the job failed
    result = models.JSONField(default=dict)

    # A fencing token. Each attempt at the job increments it, and may write only while the value is
    # still the one that it set.
    claim = models.PositiveIntegerField(default=0)
    lease_until = models.DateTimeField(null=True)
    crashes = models.PositiveSmallIntegerField(default=0)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        indexes = [models.Index(fields=["status", "project"])]

    def __str__(self) -> str:
        return self.title

    @property
    def is_unfinished(self) -> bool:
        return self.status in self.UNFINISHED

    @property
    def can_retry(self) -> bool:
        return self.status in (self.Status.FAILED, self.Status.CANCELLED)


class PendingFolder(models.Model):
    """Records an import's storage folder, so that it can be deleted if the import is killed."""

    key = models.UUIDField(primary_key=True)  # the future project's `key`
    job = models.ForeignKey(Job, on_delete=models.SET_NULL, null=True, related_name="+")
    claim = models.PositiveIntegerField(default=0)  # the `Job.claim` of the attempt that writes it
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return str(self.key)

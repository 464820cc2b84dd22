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
    message = models.TextField(blank=True)  # the present step, or why it failed
    result = models.JSONField(default=dict)

    # Every claim raises `claim`, and a run may write only while the number is still its own.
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
    """The folder of a project that is being imported. If the import is killed, it can be found."""

    key = models.UUIDField(primary_key=True)  # the project's
    job = models.ForeignKey(Job, on_delete=models.SET_NULL, null=True, related_name="+")
    claim = models.PositiveIntegerField(default=0)  # of the run that fills it
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return str(self.key)

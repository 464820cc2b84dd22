from django.db import models

from flockstep_platform.models.accounts import User
from flockstep_platform.models.projects import Project


class Role(models.TextChoices):
    """Each role has all the permissions of the roles before it."""

    CONTRIBUTOR = "contributor"
    REVIEWER = "reviewer"
    OWNER = "owner"

    def covers(self, other: "Role") -> bool:
        return list(Role).index(self) >= list(Role).index(other)


class Membership(models.Model):
    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "user"], name="one_membership")]

    def __str__(self) -> str:
        return f"{self.user} ({self.role})"


class Invitation(models.Model):
    """An invitation link. One with no project creates the server's first account."""

    project = models.ForeignKey(
        Project, on_delete=models.CASCADE, null=True, related_name="invitations"
    )
    role = models.CharField(max_length=20, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    reusable = models.BooleanField(default=False)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation as {self.role}"

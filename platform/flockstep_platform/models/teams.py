from django.db import models

from flockstep_platform.models.accounts import User
from flockstep_platform.models.projects import Project


class Role(models.TextChoices):
    """Each role may do all that the ones before it may."""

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
    """A link that expires. Without a project, it makes the server's first owner."""

    project = models.ForeignKey(
        Project, on_delete=models.CASCADE, null=True, related_name="invitations"
    )
    role = models.CharField(max_length=20, choices=Role)
    digest = models.CharField(max_length=64, unique=True)
    reusable = models.BooleanField(default=False)
    expires_at = models.DateTimeField()

    def __str__(self) -> str:
        return f"Invitation as {self.role}"

import uuid

from django.db import models

from flockstep_crowd.models.studies import Participant, Round, Study


class Task(models.Model):
    """One screen of work, stored when it is handed out, so that a reload shows it again."""

    class Kind(models.TextChoices):
        COMPARE = "compare"
        WRITE = "write"
        VOTE = "vote"
        LABEL = "label"

    class Status(models.TextChoices):
        OPEN = "open"
        WITHDRAWN = "withdrawn"  # no longer wanted, though an answer under way is still taken
        ANSWERED = "answered"
        SKIPPED = "skipped"

    key = models.UUIDField(default=uuid.uuid4, unique=True)  # the id that a participant sees
    study = models.ForeignKey(Study, on_delete=models.CASCADE, related_name="tasks")
    participant = models.ForeignKey(Participant, on_delete=models.CASCADE, related_name="tasks")
    kind = models.CharField(max_length=20, choices=Kind)
    status = models.CharField(max_length=20, choices=Status, default=Status.OPEN)
    size = models.PositiveSmallIntegerField(default=1)  # the answers that it asks for
    leased_until = models.DateTimeField(null=True)  # until then, its share of the budget is held
    closed_at = models.DateTimeField(null=True)

    round = models.ForeignKey(Round, on_delete=models.CASCADE, null=True, related_name="tasks")
    cluster = models.ForeignKey("crowd.Cluster", on_delete=models.SET_NULL, null=True)
    question = models.ForeignKey("crowd.Question", on_delete=models.CASCADE, null=True)
    rows = models.JSONField(default=list)  # of the table, in the order shown
    options = models.JSONField(default=list)  # the ids of the wordings to vote on
    choice = models.PositiveSmallIntegerField(null=True)  # the position of the wording chosen

    reported_row = models.PositiveIntegerField(null=True)
    report = models.TextField(blank=True)

    class Meta:
        indexes = [
            models.Index(fields=["participant", "status"]),
            models.Index(fields=["participant", "kind"]),
            models.Index(fields=["study", "leased_until"]),
            models.Index(fields=["study", "closed_at"]),
            models.Index(fields=["study", "reported_row"]),
        ]

    def __str__(self) -> str:
        return f"{self.kind} task"

    @property
    def is_closed(self) -> bool:
        return self.status in (self.Status.ANSWERED, self.Status.SKIPPED)

from django.db import models

from flockstep_features.models import Feature
from flockstep_platform.models import Project, User


class Snapshot(models.Model):
    """Results that are too slow for a request, stored for one revision of the accepted set."""

    project = models.OneToOneField(Project, on_delete=models.CASCADE, related_name="+")
    revision = models.PositiveIntegerField()
    interactions = models.JSONField()  # of [a feature's position, another's, share]
    slices = models.JSONField()  # of {"conditions", "loss_ratio", "z"}

    def __str__(self) -> str:
        return f"Workbench of {self.project}"


class Trend(models.TextChoices):
    UP = "up"
    DOWN = "down"


class Expectation(models.Model):
    """The direction in which a member expects the prediction to move as a feature increases."""

    feature = models.ForeignKey(Feature, on_delete=models.CASCADE, related_name="+")
    trend = models.CharField(max_length=10, choices=Trend, blank=True)  # empty: cleared
    output = models.PositiveIntegerField(default=0)  # the class, if the target has several
    author = models.ForeignKey(User, on_delete=models.SET_NULL, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["feature", "output"], name="one_expectation_a_class")
        ]

    def __str__(self) -> str:
        return f"Expectation of {self.feature}"

"""The data dictionary, how each feature is shown, and members' opinions of features."""

from django.db import models

from flockstep_features.models import Feature
from flockstep_platform.models import Column, User


class Entry(models.Model):
    """A column's line in the data dictionary. Its description is the column's own."""

    column = models.OneToOneField(Column, on_delete=models.CASCADE, related_name="entry")
    label = models.TextField(blank=True)
    unit = models.TextField(blank=True)
    scale = models.FloatField(default=1.0)  # a stored number times this is in `unit`
    value_labels = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Dictionary entry of {self.column}"


class Wording(models.Model):
    """How a feature is shown. Later versions of the feature inherit it."""

    feature = models.OneToOneField(Feature, on_delete=models.CASCADE, related_name="+")
    label = models.TextField(blank=True)
    unit = models.TextField(blank=True)  # of the feature's own output
    display = models.ForeignKey(Column, on_delete=models.SET_NULL, null=True, related_name="+")
    concept = models.TextField(blank=True)

    def __str__(self) -> str:
        return f"Wording of {self.feature}"


class Opinion(models.Model):
    """Whether a member finds a feature meaningful."""

    feature = models.ForeignKey(Feature, on_delete=models.CASCADE, related_name="+")
    member = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    meaningful = models.BooleanField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["feature", "member"], name="one_opinion")]

    def __str__(self) -> str:
        return f"{self.member} on {self.feature}"

"""Stored scores. Estimates are kept as {"value", "error"}, with one standard error."""

from django.db import models

from flockstep.measures.results import MEASURES, FeatureMeasures, Twin
from flockstep.stats.estimates import Estimate
from flockstep_features.models import Feature
from flockstep_platform.models import Project


class Board(models.Model):
    """The scores of the accepted set as a whole.

    Each `revision` is the project's revision at the time when those fields were computed.
    """

    project = models.OneToOneField(Project, on_delete=models.CASCADE, related_name="+")
    updated_at = models.DateTimeField(auto_now=True)  # of any score in the project

    revision = models.PositiveIntegerField(null=True)  # null: due for a refresh
    floors = models.JSONField(default=dict)
    metrics = models.JSONField(default=dict)  # this field and the next two are keyed by metric
    baseline_metrics = models.JSONField(default=dict)
    change = models.JSONField(default=dict)
    subsets = models.JSONField(default=dict)  # "scout" and "readable": {"key", "metrics"} of each

    # These fields take many refits, so a later job fills them in.
    refitted_revision = models.PositiveIntegerField(null=True)
    growth = models.JSONField(default=list)  # of {"key", "count", "name", "origin", "metrics"}
    credit = models.JSONField(default=dict)  # by contributor
    credit_key = models.CharField(max_length=64, blank=True)

    def __str__(self) -> str:
        return f"Leaderboard of {self.project}"


class Score(models.Model):
    """One feature's measures, in the accepted set or as if it were added to that set."""

    feature = models.OneToOneField(Feature, on_delete=models.CASCADE, related_name="score")
    revision = models.PositiveIntegerField()
    values_key = models.JSONField()
    permutation = models.JSONField()
    gain = models.JSONField()
    shap = models.JSONField()
    mi = models.JSONField()
    twins = models.JSONField(default=list)  # of {"feature": its id, "similarity"}
    joint = models.JSONField(null=True)
    gain_refitted = models.BooleanField(default=False)  # else it is the quick estimate
    was_needed = models.BooleanField(default=False)  # its gain was once clearly above 0

    def __str__(self) -> str:
        return f"Scores of {self.feature}"

    @property
    def measures(self) -> FeatureMeasures:
        return FeatureMeasures(
            **{name: Estimate(**getattr(self, name)) for name in MEASURES},
            twins=tuple(Twin(**twin) for twin in self.twins),
            joint=self.joint and Estimate(**self.joint),
        )

from typing import Any

from django.db import models

from flockstep_platform.models import Project

Data = dict[str, Any]  # a view's numbers, as they are stored


class View(models.TextChoices):
    CORRELATION = "correlation"
    IMPORTANCE = "importance"
    ELIMINATION = "elimination"
    COMPONENTS = "components"
    CLUSTERS = "clusters"
    GROUPS = "groups", "Mind the Gap"


class Result(models.Model):
    """The latest numbers of one view with one set of options. Names are added when it is read."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="+")
    key = models.CharField(max_length=64)  # a hash of the view and its options
    stamp = models.CharField(max_length=64)  # a hash of `key` and the data's version
    data = models.JSONField()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["project", "key"], name="one_relation")]

    def __str__(self) -> str:
        return f"Relations of {self.project}"

from django.db import models
from django.urls import reverse

from flockstep_platform.models import Column, Job, Project, User

SCOUT = "Scout"


class Status(models.TextChoices):
    PENDING = "pending"
    ACCEPTED = "accepted"
    HELD = "held"
    DECLINED = "declined"
    INVALID = "invalid"
    RETIRED = "retired"


class Origin(models.TextChoices):
    COLUMN = "column"
    CROWD = "crowd"
    CODE = "code"


class ModelLabelled(models.TextChoices):
    """How many of a crowd feature's answers came from a model and not from people."""

    WHOLLY = "wholly", "model-labelled"
    PARTLY = "partly", "partly model-labelled"


class FeatureQuerySet(models.QuerySet["Feature"]):
    def accepted(self) -> "FeatureQuerySet":
        """The accepted set, in the model's column order."""
        return self.filter(status=Status.ACCEPTED).select_related("column").order_by("pk")

    def pooled(self) -> "FeatureQuerySet":
        """The declined features that the second look may still accept as a group."""
        declined = self.filter(status=Status.DECLINED, latest=True, reviewed=False)
        return declined.filter(pooled=True, partial=False)

    def listed(self) -> "FeatureQuerySet":
        """Each feature's latest version, and any older version that is still accepted."""
        return self.filter(models.Q(latest=True) | models.Q(status=Status.ACCEPTED))


class Feature(models.Model):
    """One version of a feature. Its source never changes: an edit is a new row."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="features")
    name = models.TextField()
    description = models.TextField(blank=True)
    origin = models.CharField(max_length=20, choices=Origin)
    author = models.ForeignKey(User, on_delete=models.SET_NULL, null=True)
    credit = models.TextField(blank=True)  # the author's name, or the study's; empty: baseline
    by_scout = models.BooleanField(default=False)  # a flag, since a person could be named Scout too
    model_labelled = models.CharField(max_length=10, choices=ModelLabelled, blank=True)
    story_url = models.TextField(blank=True)  # a page about its origin, such as its crowd question
    baseline = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    # A feature is either an unchanged column, or source code whose output is stored.
    column = models.ForeignKey(Column, on_delete=models.CASCADE, null=True, related_name="features")
    source = models.TextField(blank=True)
    inputs = models.JSONField(default=list)
    values_files = models.JSONField(default=list)  # one, or one per fold if it reads labels
    profile = models.JSONField(default=dict)  # of the first column of its output
    printed = models.TextField(blank=True)
    readable = models.BooleanField(default=True)  # false for a black box, such as a word model

    version = models.PositiveIntegerField(default=1)
    latest = models.BooleanField(default=True)
    previous = models.ForeignKey("self", on_delete=models.SET_NULL, null=True, related_name="+")
    forked_from = models.ForeignKey("self", on_delete=models.SET_NULL, null=True, related_name="+")

    status = models.CharField(max_length=20, choices=Status, default=Status.PENDING)
    job = models.ForeignKey(Job, on_delete=models.SET_NULL, null=True, related_name="+")
    message = models.TextField(blank=True)
    next_step = models.TextField(blank=True)
    line = models.PositiveIntegerField(null=True)  # of the source, where a check failed
    gain = models.FloatField(null=True)  # as measured for its verdict
    gain_error = models.FloatField(null=True)
    # How many others were tested with it and share that gain.
    companions = models.PositiveIntegerField(default=0)
    # `Project.revision` at the time of its verdict.
    judged_against = models.PositiveIntegerField(null=True)
    pooled = models.BooleanField(default=False)  # declined, but kept for the second look
    partial = models.BooleanField(default=False)  # more answers are due, so its verdict may change
    flags = models.JSONField(default=list)  # such as "leak" and "duplicate"
    twin = models.ForeignKey("self", on_delete=models.SET_NULL, null=True, related_name="+")

    # Why an accepted feature is in the review queue. Both are empty if it is not.
    leak_concern = models.TextField(blank=True)
    pruning_reason = models.TextField(blank=True)
    reviewed = models.BooleanField(default=False)  # a person's decision, which no job overrides

    objects = FeatureQuerySet.as_manager()

    class Meta:
        indexes = [models.Index(fields=["project", "status"])]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("feature", args=[self.project.slug, self.pk])

    def judging(self) -> models.QuerySet[Job]:
        """The job that judges this feature, as a queryset to pass to `finish`."""
        return Job.objects.filter(pk=self.job_id) if self.job_id else Job.objects.none()

    @property
    def contributor(self) -> str:
        """A key that distinguishes Scout, a study and a person, even if they have the same name."""
        kind = "scout" if self.by_scout else "study" if self.origin == Origin.CROWD else "person"
        return f"{kind}:{self.credit}"

    @property
    def marked_credit(self) -> str:
        """The credit as people read it, such as "Birds (partly model-labelled)"."""
        mark = self.get_model_labelled_display()
        return f"{self.credit} ({mark})" if mark else self.credit

    @property
    def provisional(self) -> bool:
        """Whether its verdict rests on partial answers, and will be made again on all of them."""
        judged = self.status in (Status.ACCEPTED, Status.DECLINED, Status.HELD)
        return self.partial and judged and not self.reviewed

    @property
    def values_key(self) -> tuple[str, ...]:
        """A cache key that changes with the values, since stored files are never rewritten."""
        if self.column is not None:
            return self.column.values_key
        return tuple(self.values_files)

    @property
    def has_values(self) -> bool:
        return self.column_id is not None or bool(self.values_files)


class Suggestion(models.Model):
    """A feature file that Scout has written. It changes nothing until someone submits it."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="suggestions")
    name = models.TextField()
    why = models.TextField()
    source = models.TextField()
    inputs = models.JSONField()
    readable = models.BooleanField()
    focus = models.TextField(blank=True)  # describes the rows searched; empty for all rows
    focus_columns = models.JSONField(default=list)  # the columns that selected those rows
    data_version = models.PositiveIntegerField()

    class Meta:
        ordering = ["pk"]  # the order in which to submit them

    def __str__(self) -> str:
        return self.name


class ErrorBudget(models.Model):
    """An author's correction for multiple testing. See "The error budget" in docs/verdicts.md."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="+")
    author = models.ForeignKey(User, on_delete=models.CASCADE, null=True, related_name="+")
    contributor = models.TextField(blank=True)  # as in `Feature.contributor`; empty for a member
    state = models.JSONField()  # the fields of the library's `Budget`

    def __str__(self) -> str:
        return str(self.author or self.contributor)


class Event(models.Model):
    """An entry in the project's log. If `actor` is null, Flockstep acted automatically."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="events")
    feature = models.ForeignKey(Feature, on_delete=models.CASCADE, null=True, related_name="events")
    actor = models.ForeignKey(User, on_delete=models.SET_NULL, null=True, related_name="+")
    action = models.TextField()  # in the past tense: "accepted", "kept"
    reason = models.TextField(blank=True)
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.action


class Comment(models.Model):
    feature = models.ForeignKey(Feature, on_delete=models.CASCADE, related_name="comments")
    author = models.ForeignKey(User, on_delete=models.SET_NULL, null=True, related_name="+")
    text = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text

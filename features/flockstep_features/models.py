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
        """The accepted set, in the order in which the model takes it."""
        return self.filter(status=Status.ACCEPTED).select_related("column").order_by("pk")

    def pooled(self) -> "FeatureQuerySet":
        """The declined features that may yet be accepted together."""
        declined = self.filter(status=Status.DECLINED, latest=True, reviewed=False)
        return declined.filter(pooled=True, partial=False)

    def listed(self) -> "FeatureQuerySet":
        """All but the old versions that no longer matter."""
        return self.filter(models.Q(latest=True) | models.Q(status=Status.ACCEPTED))


class Feature(models.Model):
    """One version of a feature. Its source never changes: an edit is a new row."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="features")
    name = models.TextField()
    description = models.TextField(blank=True)
    origin = models.CharField(max_length=20, choices=Origin)
    author = models.ForeignKey(User, on_delete=models.SET_NULL, null=True)
    credit = models.TextField(blank=True)  # the author's name, or the study's; empty: baseline
    by_scout = models.BooleanField(default=False)  # a person may call themselves Scout too
    model_labelled = models.CharField(max_length=10, choices=ModelLabelled, blank=True)
    story_url = models.TextField(blank=True)  # the page that tells where it came from
    baseline = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    # It is either a column as it stands, or source whose output is stored.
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
    gain = models.FloatField(null=True)  # when it was judged
    gain_error = models.FloatField(null=True)
    companions = models.PositiveIntegerField(default=0)  # other features that share in that gain
    judged_against = models.PositiveIntegerField(null=True)  # the project's revision then
    pooled = models.BooleanField(default=False)  # declined, but tested again with others
    partial = models.BooleanField(default=False)  # more answers are due, so its verdict may change
    flags = models.JSONField(default=list)  # such as "leak" and "duplicate"
    twin = models.ForeignKey("self", on_delete=models.SET_NULL, null=True, related_name="+")

    # What a reviewer is asked about an accepted feature; empty when nothing is.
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
        """The job that judges it, in the form that can be waited for."""
        return Job.objects.filter(pk=self.job_id) if self.job_id else Job.objects.none()

    @property
    def contributor(self) -> str:
        """Tells apart Scout, a study and a person, even if they have the same name."""
        kind = "scout" if self.by_scout else "study" if self.origin == Origin.CROWD else "person"
        return f"{kind}:{self.credit}"

    @property
    def contributor_name(self) -> str:
        """A study is one contributor, whoever answered its questions."""
        return self.credit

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
        """Changes whenever the feature's values do, since a file's name is written only once."""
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
    focus = models.TextField(blank=True)  # the rows that it was found for; empty: all of them
    focus_columns = models.JSONField(default=list)  # those that picked the rows
    data_version = models.PositiveIntegerField()

    class Meta:
        ordering = ["pk"]  # the order in which to submit them

    def __str__(self) -> str:
        return self.name


class ErrorBudget(models.Model):
    """How often luck may yet pass a verdict for a member, or for a contributor with no account."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="+")
    author = models.ForeignKey(User, on_delete=models.CASCADE, null=True, related_name="+")
    contributor = models.TextField(blank=True)  # as in `Feature.contributor`; empty for a member
    state = models.JSONField()  # the fields of the library's `Budget`

    def __str__(self) -> str:
        return str(self.author or self.contributor)


class Event(models.Model):
    """A line of the project's log. Without an actor, Flockstep did it."""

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

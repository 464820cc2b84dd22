import uuid
from typing import Any

from django.db import models
from django.urls import reverse

from flockstep.tables.schema import Kind, Task, Use
from flockstep_platform.models.accounts import User


class Project(models.Model):
    """One table, one target, fixed folds and a team. It is saved only once its import succeeds."""

    key = models.UUIDField(default=uuid.uuid4, unique=True)  # names its folder in storage
    slug = models.SlugField(max_length=100, unique=True, allow_unicode=True)
    name = models.CharField(max_length=100)
    description = models.TextField(blank=True)
    is_demo = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    target = models.TextField()
    task = models.CharField(max_length=20, choices=[(task.value, task.value) for task in Task])
    classes = models.JSONField(default=list)  # labels by class code; if binary, positive last
    metric = models.CharField(max_length=30, blank=True)  # empty for the task's default metric
    group_column = models.TextField(blank=True)
    time_column = models.TextField(blank=True)
    fold_column = models.TextField(blank=True)  # the group, the time, or an id that repeats

    version = models.PositiveIntegerField(default=1)  # the data's version; see `TableVersion`
    table_file = models.CharField(max_length=200)
    splits_file = models.CharField(max_length=200)
    n_rows = models.PositiveIntegerField()
    n_labelled = models.PositiveIntegerField()
    n_holdout = models.PositiveIntegerField()
    n_folds = models.PositiveSmallIntegerField()
    # Notes from the import. Only owners see them, since they may quote any row.
    notes = models.JSONField(default=list)
    formats = models.JSONField(default=dict)  # each column's `tables.schema.Format`, as JSON

    revision = models.PositiveIntegerField(default=0)  # rises when the accepted set changes

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.slug])

    def record_version(self, summary: str, author: User | None, notes: list[str]) -> "TableVersion":
        counts = {name: getattr(self, name) for name in ("n_rows", "n_labelled", "n_holdout")}
        return self.versions.create(
            number=self.version, summary=summary, author=author, notes=notes, **counts
        )

    @property
    def folder(self) -> str:
        return f"projects/{self.key}"

    @property
    def n_development(self) -> int:
        return self.n_labelled - self.n_holdout


class TableVersion(models.Model):
    """One version of a project's data: the first import, or a later change such as new rows."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    summary = models.TextField()
    author = models.ForeignKey(User, on_delete=models.SET_NULL, null=True, related_name="+")
    n_rows = models.PositiveIntegerField()
    n_labelled = models.PositiveIntegerField()
    n_holdout = models.PositiveIntegerField()
    notes = models.JSONField(default=list)  # for owners: they may quote any row
    created_at = models.DateTimeField(auto_now_add=True)

    # In a time-ordered project the holdout rolls forward. These two fields are updated as later
    # versions are made.
    last_sealed = models.PositiveIntegerField(null=True)  # the latest row of its holdout
    # Its holdout rows are all development rows now.
    holdout_passed = models.BooleanField(default=False)

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_version")]

    def __str__(self) -> str:
        return f"Version {self.number}"


class RelatedTable(models.Model):
    """A second table that is joined to the project's by a key, such as purchases or a catalogue."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="related_tables")
    name = models.CharField(max_length=100)
    link = models.JSONField()  # the fields of flockstep.related.links.Link
    # A list of {"name", "kind", "examples"}, without the key and time columns.
    columns = models.JSONField()
    excluded = models.JSONField(default=list)  # columns dropped from the file and its replacements
    formats = models.JSONField(default=dict)  # like `Project.formats`
    file = models.CharField(max_length=200)

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_table_name")]

    def __str__(self) -> str:
        return self.name


class Column(models.Model):
    """A column of the table, or one added later: the crowd's answers, or an aggregate."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="columns")
    name = models.TextField()
    kind = models.CharField(max_length=20, choices=[(kind.value, kind.value) for kind in Kind])
    use = models.CharField(max_length=20, choices=[(use.value, use.value) for use in Use])
    # The use to restore when it is made available again.
    former_use = models.CharField(max_length=20, default=Use.INPUT.value)
    description = models.TextField(blank=True)
    profile = models.JSONField(default=dict)  # computed on the development rows
    file = models.CharField(max_length=200, blank=True)  # empty: in the project's table
    version = models.PositiveIntegerField(default=1)  # the data version that its values match
    related = models.ForeignKey(  # set for an aggregate, whose name defines it
        RelatedTable, on_delete=models.CASCADE, null=True, related_name="aggregates"
    )

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_column_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def values_key(self) -> tuple[str, ...]:
        """A cache key that changes with the values, since stored files are never rewritten."""
        return (self.file, self.name, str(self.version))

    @property
    def is_readable(self) -> bool:
        """Whether features may read it."""
        return self.use not in (Use.TARGET, Use.UNAVAILABLE)

    @property
    def role(self) -> str:
        """The column's use, ignoring whether it is marked as unavailable."""
        return self.former_use if self.use == Use.UNAVAILABLE else self.use

    @property
    def shown_profile(self) -> dict[str, Any]:
        """The profile, without an unavailable column's values: they may be why it was excluded."""
        if self.use != Use.UNAVAILABLE:
            return dict(self.profile)
        return {**self.profile, "summary": "Its values are hidden", "bars": []}

    def mark_available(self, available: bool) -> None:
        self.former_use = self.role
        self.use = self.former_use if available else Use.UNAVAILABLE


class Upload(models.Model):
    """An uploaded file that will become a project, new rows or a related table."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(User, on_delete=models.CASCADE, null=True)  # null if a command made it
    project = models.ForeignKey(Project, on_delete=models.CASCADE, null=True, related_name="+")
    name = models.TextField()
    file = models.CharField(max_length=200)
    # The set-up form's values, kept so that the user can correct a failed import.
    answers = models.JSONField(default=dict)
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

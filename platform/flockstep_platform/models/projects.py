import uuid
from typing import Any

from django.db import models
from django.urls import reverse

from flockstep.tables.schema import Kind, Task, Use
from flockstep_platform.models.accounts import User


class Project(models.Model):
    """One table, one target, frozen folds and a team. It exists only once its import is whole."""

    key = models.UUIDField(default=uuid.uuid4, unique=True)  # names its folder in storage
    slug = models.SlugField(max_length=100, unique=True, allow_unicode=True)
    name = models.CharField(max_length=100)
    description = models.TextField(blank=True)
    is_demo = models.BooleanField(default=False)
    created_at = models.DateTimeField(auto_now_add=True)

    target = models.TextField()
    task = models.CharField(max_length=20, choices=[(task.value, task.value) for task in Task])
    classes = models.JSONField(default=list)  # labels in code order; binary: positive last
    metric = models.CharField(max_length=30, blank=True)  # empty: the task's usual one
    group_column = models.TextField(blank=True)
    time_column = models.TextField(blank=True)
    fold_column = models.TextField(blank=True)  # the group, the time, or an id that repeats

    version = models.PositiveIntegerField(default=1)  # of the data: rises with new rows or events
    table_file = models.CharField(max_length=200)
    splits_file = models.CharField(max_length=200)
    n_rows = models.PositiveIntegerField()
    n_labelled = models.PositiveIntegerField()
    n_holdout = models.PositiveIntegerField()
    n_folds = models.PositiveSmallIntegerField()
    notes = models.JSONField(default=list)  # of the import; for owners, as they may quote any row
    formats = models.JSONField(default=dict)  # by column, the fields of tables.schema.Format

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
    """What the data looked like after its creation, new rows or a replaced related table."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="versions")
    number = models.PositiveIntegerField()
    summary = models.TextField()
    author = models.ForeignKey(User, on_delete=models.SET_NULL, null=True, related_name="+")
    n_rows = models.PositiveIntegerField()
    n_labelled = models.PositiveIntegerField()
    n_holdout = models.PositiveIntegerField()
    notes = models.JSONField(default=list)  # for owners: they may quote any row
    created_at = models.DateTimeField(auto_now_add=True)

    # In time order, the holdout moves on. These are kept up as later versions are made.
    last_sealed = models.PositiveIntegerField(null=True)  # the latest row of its holdout
    holdout_passed = models.BooleanField(default=False)  # none of those rows is sealed any more

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_version")]

    def __str__(self) -> str:
        return f"Version {self.number}"


class RelatedTable(models.Model):
    """Rows that belong to the table's by a key: purchases, a basket's items or a catalogue."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="related_tables")
    name = models.CharField(max_length=100)
    link = models.JSONField()  # the fields of flockstep.related.links.Link
    columns = models.JSONField()  # of {"name", "kind", "examples"}, without the key and the time
    excluded = models.JSONField(default=list)  # left out of the file, and of those that replace it
    formats = models.JSONField(default=dict)  # as a project's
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
    former_use = models.CharField(max_length=20, default=Use.INPUT.value)  # while it is unavailable
    description = models.TextField(blank=True)
    profile = models.JSONField(default=dict)  # of the development rows
    file = models.CharField(max_length=200, blank=True)  # empty: in the project's table
    version = models.PositiveIntegerField(default=1)  # of the project's data, which it fits
    related = models.ForeignKey(  # set for an aggregate, whose name says what it is
        RelatedTable, on_delete=models.CASCADE, null=True, related_name="aggregates"
    )

    class Meta:
        ordering = ["id"]
        constraints = [models.UniqueConstraint(fields=["project", "name"], name="one_column_name")]

    def __str__(self) -> str:
        return self.name

    @property
    def values_key(self) -> tuple[str, ...]:
        """Changes whenever its values do, since a file's name is written only once."""
        return (self.file, self.name, str(self.version))

    @property
    def is_readable(self) -> bool:
        """Whether features may read it."""
        return self.use not in (Use.TARGET, Use.UNAVAILABLE)

    @property
    def role(self) -> str:
        """Its use, or the one that it gets back when it is available again."""
        return self.former_use if self.use == Use.UNAVAILABLE else self.use

    @property
    def shown_profile(self) -> dict[str, Any]:
        """Nobody is shown an unavailable column's values, which may be why it was left out."""
        if self.use != Use.UNAVAILABLE:
            return dict(self.profile)
        return {**self.profile, "summary": "Its values are hidden", "bars": []}

    def mark_available(self, available: bool) -> None:
        self.former_use = self.role
        self.use = self.former_use if available else Use.UNAVAILABLE


class Upload(models.Model):
    """A file that waits to become a project, its new rows or a related table."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    user = models.ForeignKey(User, on_delete=models.CASCADE, null=True)  # none: from a command
    project = models.ForeignKey(Project, on_delete=models.CASCADE, null=True, related_name="+")
    name = models.TextField()
    file = models.CharField(max_length=200)
    answers = models.JSONField(default=dict)  # the set-up form, so that a refusal loses nothing
    created_at = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

import io
import uuid
import zipfile
from dataclasses import dataclass
from functools import lru_cache
from typing import TYPE_CHECKING

from django.core.files.storage import default_storage
from django.db import models
from django.urls import reverse
from django.utils import timezone

from flockstep_platform.models import Job, Project, User

if TYPE_CHECKING:
    from flockstep.release.folder import Folder

REPORT = "report.html"


class Release(models.Model):
    """A frozen accepted set and model. It is never changed, and never deleted alone."""

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="releases")
    number = models.PositiveIntegerField()
    note = models.TextField(blank=True)
    made_by = models.TextField(blank=True)
    created_at = models.DateTimeField(default=timezone.now)
    revision = models.PositiveIntegerField()  # the project's, when it was made
    opened_holdout = models.BooleanField()
    knows_holdout = models.BooleanField(default=False)  # it was then fitted on those rows too

    file = models.CharField(max_length=200)  # its folder, zipped
    # If that knows the holdout, the folder from before it did, for contributors.
    development_file = models.CharField(max_length=200, blank=True)
    findings = models.JSONField()  # findings.Findings

    # For comparing releases row by row. The holdout's scores never leave the server.
    splits_key = models.CharField(max_length=20)
    scores_file = models.CharField(max_length=200)  # out of fold, then of the holdout

    class Meta:
        ordering = ["-number"]
        constraints = [models.UniqueConstraint(fields=["project", "number"], name="one_release")]

    def __str__(self) -> str:
        return f"Release {self.number}"

    def get_absolute_url(self) -> str:
        return reverse("release", args=[self.project.slug, self.number])

    @property
    def folder_name(self) -> str:
        return f"{self.project.slug}-release-{self.number}"

    def open_folder(self) -> zipfile.Path:
        return _unzipped(self.file)


@dataclass(frozen=True)
class Fit:
    """One of a release's folders: its own, or the one that was fitted without the holdout."""

    release: Release
    is_development_fit: bool = False

    @property
    def knows_holdout(self) -> bool:
        return self.release.knows_holdout and not self.is_development_fit

    @property
    def file(self) -> str:
        return self.release.development_file if self.is_development_fit else self.release.file

    @property
    def folder_name(self) -> str:
        return self.release.folder_name + "-development" * self.is_development_fit

    @property
    def notes(self) -> list[str]:
        """To go with its predictions."""
        note = (
            f"These come from release {self.release.number} as fitted without the holdout. "
            "Reviewers and owners get its fit on all the rows, whose predictions can differ."
        )
        return [note] if self.is_development_fit else []

    def runnable(self) -> "Folder":
        """It is cached, so that many requests for single rows load the model once."""
        return _runnable(self.file)


def _unzipped(name: str) -> zipfile.Path:
    with default_storage.open(name) as file:
        (folder,) = zipfile.Path(io.BytesIO(file.read())).iterdir()
    return folder


@lru_cache(maxsize=4)
def _runnable(name: str) -> "Folder":
    from flockstep.release.folder import Folder

    return Folder(_unzipped(name))


class Batch(models.Model):
    """A file of new rows that someone sent to a release. Only they see its predictions."""

    id = models.UUIDField(primary_key=True, default=uuid.uuid4)
    release = models.ForeignKey(Release, on_delete=models.CASCADE, related_name="batches")
    user = models.ForeignKey(User, on_delete=models.CASCADE, related_name="+")
    by_development_fit = models.BooleanField(default=False)
    name = models.TextField()
    created_at = models.DateTimeField(auto_now_add=True)
    job = models.ForeignKey(Job, on_delete=models.SET_NULL, null=True, related_name="+")
    rows_file = models.CharField(max_length=200)
    related_files = models.JSONField(default=dict)  # by the table's name
    predictions_file = models.CharField(max_length=200, blank=True)
    notes = models.JSONField(default=list)
    error = models.TextField(blank=True)  # why its rows were refused

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("batch", args=[self.release.project.slug, self.release.number, self.pk])

    @property
    def fit(self) -> Fit:
        return Fit(self.release, self.by_development_fit)

    def delete_sent_files(self) -> None:
        for name in (self.rows_file, *self.related_files.values()):
            default_storage.delete(name)

"""What people can do with releases."""

import uuid
from collections.abc import Iterable, Mapping
from dataclasses import asdict
from datetime import timedelta
from typing import Any

from django.core.exceptions import PermissionDenied
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import UploadedFile
from django.shortcuts import get_object_or_404
from django.utils import timezone

from flockstep.errors import InputError
from flockstep.predicting import REASONS
from flockstep.releasing.conclusions import ALL, NOTHING_ACCEPTED, NOTHING_READABLE, check_rows
from flockstep.tables.limits import MAX_FILE_BYTES, check_bytes
from flockstep.tables.schema import ReadOptions, Use
from flockstep_explain.releases.findings import ROUTES
from flockstep_explain.releases.job_kinds import MAKE, PREDICT
from flockstep_explain.releases.models import Batch, Fit, Release
from flockstep_features.models import Origin
from flockstep_platform.access import Visitor, project_for, role_in
from flockstep_platform.db.locks import writing
from flockstep_platform.jobs.upgrades import require_upgraded
from flockstep_platform.models import Job, Project, Role, User

FOR_REVIEWERS = (
    "This model learned from the holdout, so only a reviewer or an owner can download it or "
    "see its predictions."
)
MAX_NOTE_LENGTH = 500
BATCH_DAYS = 7


def start_release(
    *,
    project: Project,
    user: User | None,
    note: str = "",
    crowd: dict[str, str] | None = None,
    quick: bool = False,
    rows: str = ALL,
    readable: bool = False,
) -> Job:
    """`crowd` says how new rows get some questions' answers. Asking twice makes one release."""
    if not project.features.accepted().exists():
        raise InputError(NOTHING_ACCEPTED)
    if readable and not project.features.accepted().filter(readable=True).exists():
        raise InputError(NOTHING_READABLE)
    if len(note) > MAX_NOTE_LENGTH:
        raise InputError(f"Keep the note to {MAX_NOTE_LENGTH} characters.")
    check_rows(rows)
    require_upgraded(project)
    known = released_crowd_columns(project)
    for name, route in (crowd or {}).items():
        if name not in known:
            raise InputError(f"No accepted feature reads a crowd question “{name}”.")
        if route not in ROUTES:
            raise InputError(f"Choose from {', '.join(ROUTES)} for “{name}”.")
    args = {
        "note": note.strip(),
        "crowd": crowd or {},
        "quick": quick,
        "rows": rows,
        "readable": readable,
    }
    with writing(project.pk):
        job = project.jobs.filter(kind=MAKE.name, status__in=Job.UNFINISHED).first()
        if job and job.args != args:
            raise InputError("A release is being made. Wait for it, or cancel it.")
        return job or MAKE.start("Making a release", project=project, user=user, **args)


def released_crowd_columns(project: Project) -> list[str]:
    """The crowd's columns that accepted features read."""
    inputs = project.features.accepted().values_list("inputs", flat=True)
    read = {name for names in inputs for name in names}
    asked = project.columns.filter(features__origin=Origin.CROWD).distinct()
    return [name for name in asked.values_list("name", flat=True) if name in read]


def holdout_openings(project: Project) -> int:
    """How many releases were scored on a row that is still in the holdout."""
    passed = set(project.versions.filter(holdout_passed=True).values_list("number", flat=True))
    opened = project.releases.filter(opened_holdout=True)
    return sum(v not in passed for v in opened.values_list("findings__data_version", flat=True))


def start_batch(
    *,
    release: Release,
    user: User,
    file: "UploadedFile[bytes]",
    related: "Mapping[str, UploadedFile[bytes]]",
    options: ReadOptions,
    reasons: int = REASONS,
) -> Batch:
    """Related tables must be sent too: the project's own would reveal the holdout's events."""
    project, fit = release.project, fit_for(user, release)

    def stored(sent: "UploadedFile[bytes]") -> str:
        check_bytes("The file", sent.size or 0, MAX_FILE_BYTES)
        return default_storage.save(f"{project.folder}/batches/{uuid.uuid4().hex}", sent)

    batch = Batch(release=release, user=user, name=(file.name or "rows")[-60:])
    batch.by_development_fit = fit.is_development_fit
    batch.rows_file = stored(file)
    batch.related_files = {name: stored(events) for name, events in related.items()}
    with writing(project.pk):
        args = {"batch": str(batch.pk), "options": asdict(options), "reasons": reasons}
        batch.job = PREDICT.start("Predicting new rows", project=project, user=user, **args)
        batch.save()
    return batch


def forget_old_batches() -> None:
    for old in Batch.objects.filter(created_at__lt=timezone.now() - timedelta(days=BATCH_DAYS)):
        old.delete_sent_files()
        if old.predictions_file:
            default_storage.delete(old.predictions_file)
        old.delete()


def find_release(user: Visitor, slug: str, number: int) -> Release:
    return get_object_or_404(project_for(user, slug).releases, number=number)


def fit_for(user: Visitor, release: Release) -> Fit:
    return _fit_for(role_in(user, release.project), release)


def may_use(user: Visitor, fit: Fit) -> bool:
    """Whether they may download it and predict with it, by the role that they have now."""
    return _may_use(role_in(user, fit.release.project), fit)


def usable_among(user: Visitor, project: Project, releases: Iterable[Release]) -> list[Release]:
    """The releases that have a fit that they may use."""
    role = role_in(user, project)
    return [release for release in releases if _may_use(role, _fit_for(role, release))]


def _fit_for(role: Role | None, release: Release) -> Fit:
    """Contributors get the fit that never saw the holdout, since a model can reveal its rows."""
    return Fit(release, bool(release.development_file) and not _may_use(role, Fit(release)))


def _may_use(role: Role | None, fit: Fit) -> bool:
    return role is not None and (role.covers(Role.REVIEWER) or not fit.knows_holdout)


def usable_fit(user: Visitor, slug: str, number: int) -> Fit:
    if not may_use(user, fit := fit_for(user, find_release(user, slug, number))):
        raise PermissionDenied(FOR_REVIEWERS)
    return fit


def downloadable_fit(user: Visitor, slug: str, number: int) -> Fit:
    """Contributors may not download rows of a column that has since become unavailable."""
    from flockstep.release.earlier_rows import columns_to_keep

    fit = usable_fit(user, slug, number)
    project, role = fit.release.project, role_in(user, fit.release.project)
    unavailable = project.columns.filter(use=Use.UNAVAILABLE)
    if (role and role.covers(Role.REVIEWER)) or not unavailable.exists():
        return fit
    manifest = fit.runnable().manifest
    kept = columns_to_keep(manifest) if manifest.keeps_earlier_rows else []
    if column := unavailable.filter(name__in=kept).first():
        raise PermissionDenied(
            f"This release keeps the values of “{column}” for its lags, and that column is now "
            "unavailable. So only a reviewer or an owner can download it."
        )
    return fit


def find_batch(user: Visitor, slug: str, number: int, batch_id: uuid.UUID) -> Batch:
    batch = get_object_or_404(find_release(user, slug, number).batches, pk=batch_id, user=user)
    if not may_use(user, batch.fit):
        raise PermissionDenied(FOR_REVIEWERS)
    return batch


def related_among(release: Release, files: Mapping[str, Any]) -> "dict[str, UploadedFile[bytes]]":
    """The files of events in a request, where each is named `related.` and its table's name."""
    wanted = {name: files.get(f"related.{name}") for name in release.findings["related"]}
    return {name: file for name, file in wanted.items() if file}

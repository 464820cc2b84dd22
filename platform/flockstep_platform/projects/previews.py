"""Preview an upload: in the request if it is small, and otherwise in a job.

The limit is on the uncompressed size, so that no upload can fill the web server's memory.
"""

from contextlib import suppress
from dataclasses import asdict
from functools import lru_cache
from typing import TYPE_CHECKING, Any

from flockstep.errors import InputError
from flockstep.tables import limits
from flockstep.tables.schema import AmbiguityError, Kind, ReadOptions
from flockstep_platform.job_kinds import PREVIEW
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Job, Upload
from flockstep_platform.projects.uploads import find_upload, local_copy

if TYPE_CHECKING:
    from flockstep.tables.preview import Preview


class NotReadYet(Exception):
    """The preview is not ready: its job is unfinished, has failed or was cancelled."""

    def __init__(self, job: Job) -> None:
        self.job = job


def preview_of(upload: Upload, options: ReadOptions) -> "Preview":
    from flockstep.tables.preview import Preview

    args = {"upload": str(upload.pk), "reading": asdict(options)}
    job = Job.objects.filter(kind=PREVIEW.name, user=upload.user, args=args).last()
    if job is None:
        if found := quick_preview(upload, options):
            return found
        job = PREVIEW.start(f"Reading {upload}", project=None, user=upload.user, **args)
    if job.status != Job.Status.DONE:
        raise NotReadYet(job)
    if "option" in job.result:
        raise AmbiguityError(job.result["problem"], job.result["option"])
    if "problem" in job.result:
        raise InputError(job.result["problem"])
    return Preview.from_json(job.result)


@lru_cache(maxsize=8)
def quick_preview(
    upload: Upload, options: ReadOptions, types: tuple[tuple[str, Kind], ...] = ()
) -> "Preview | None":
    """None if the upload is too large to read while a request waits."""
    from flockstep.tables.preview import preview

    with suppress(limits.TooLarge), local_copy(upload) as path:
        return preview(path, options, dict(types), limits.MAX_REQUEST_BYTES)
    return None


@lru_cache(maxsize=8)
def sheets_of(upload: Upload) -> list[str] | None:
    """None if the upload is too large to open while a request waits, or can't be opened."""
    from flockstep.tables.reading import table_bytes
    from flockstep.tables.workbooks import sheet_names

    with suppress(InputError), local_copy(upload) as path:
        return sheet_names(table_bytes(path, limits.MAX_REQUEST_BYTES), limits.MAX_REQUEST_BYTES)
    return None


def read_large_upload(run: Run, *, upload: str, reading: dict[str, str]) -> dict[str, Any]:
    """The preview job.

    A reading error is returned as a result, for the page to show in its form.
    """
    from flockstep.tables.preview import preview

    run.progress(0.1, "The file is large, so this takes a moment")
    try:
        with local_copy(find_upload(upload)) as path:
            return asdict(preview(path, ReadOptions(**reading)))
    except AmbiguityError as error:
        return {"problem": str(error), "option": error.option}
    except InputError as error:
        return {"problem": str(error)}

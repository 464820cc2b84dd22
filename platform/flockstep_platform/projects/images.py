"""Storing and serving a project's pictures. An image column holds their hashed file names."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from itertools import islice

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.http import FileResponse

from flockstep_platform.models import Project

WRITERS = 8  # threads, which mostly wait for the disk or for S3
AT_ONCE = 128


def image_file(project: Project, name: str) -> str:
    return f"{project.folder}/images/{name}"


def store_images(
    project: Project, images: Iterable[tuple[str, bytes]], progress: Callable[[int], None]
) -> None:
    """Store the pictures, calling `progress` with the count so far.

    A name is a hash of the content, so a file that already exists needn't be written again.
    """

    def store(image: tuple[str, bytes]) -> None:
        if not default_storage.exists(name := image_file(project, image[0])):
            default_storage.save(name, ContentFile(image[1]))

    waiting, done = iter(images), 0
    with ThreadPoolExecutor(WRITERS) as pool:
        while batch := list(islice(waiting, AT_ONCE)):
            progress(done)
            done += len(list(pool.map(store, batch)))


def image_response(project: Project, name: str) -> FileResponse:
    """Serve a picture whose name was read from the table. The caller has authorised it."""
    response = FileResponse(
        default_storage.open(image_file(project, name)),
        content_type="image/jpeg",
        filename="item.jpg",
    )
    response["Cache-Control"] = "private, max-age=86400"
    return response

"""Where a project's pictures are kept. An image column holds their opaque names."""

from django.core.files.storage import default_storage
from django.http import FileResponse

from flockstep_platform.models import Project


def image_file(project: Project, name: str) -> str:
    return f"{project.folder}/images/{name}"


def image_response(project: Project, name: str) -> FileResponse:
    """Serve a picture whose name was read from the table. The caller has authorised it."""
    response = FileResponse(
        default_storage.open(image_file(project, name)),
        content_type="image/jpeg",
        filename="item.jpg",
    )
    response["Cache-Control"] = "private, max-age=86400"
    return response

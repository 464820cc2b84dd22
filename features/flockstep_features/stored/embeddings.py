"""The embeddings of a project's pictures. Each is computed once, when something first needs it."""

import hashlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import partial

import pandas as pd
from django.conf import settings
from django.core.files.storage import default_storage
from filelock import FileLock, Timeout

from flockstep.checks.run import Embeddings
from flockstep.embedding import as_cells, image_vectors
from flockstep.embedding_models import IMAGE_VARIABLE, RECIPE, advising, image_model_name
from flockstep.tables.schema import Kind
from flockstep_platform.models import Column, Project
from flockstep_platform.projects.images import image_file
from flockstep_platform.projects.store import load_column, load_problem
from flockstep_platform.storage.files import files_under, load_frame, save_frame

SAVED_AT_ONCE = 1_000  # pictures per file, so that an interrupted job keeps most of its work

Progress = Callable[[float], None]


def embedding_of(
    project: Project, column: Column, progress: Progress = lambda share: None
) -> "pd.Series[str]":
    """Each row's embedding, encoded as text, for the whole table including the holdout.

    Scout and a study often need the same pictures at once, so a file lock makes one of them wait.
    """
    lock = FileLock(settings.HOME / "locks" / f"pictures-{project.pk}.lock", timeout=1)
    while True:
        with suppress(Timeout), lock:
            return _embed_the_rest(project, column, progress)
        progress(0)  # a job that is cancelled while it waits stops here


def _embed_the_rest(project: Project, column: Column, progress: Progress) -> "pd.Series[str]":
    model = image_model_name()
    key = hashlib.sha256(repr((model, RECIPE)).encode()).hexdigest()[:16]
    folder, pictures = f"{project.folder}/picture-embeddings/{key}", load_column(project, column)
    known: dict[str, str] = {}  # keyed by the picture's name, which is a hash of its content
    for stored in (load_frame(name) for name in files_under(folder) if name.endswith(".parquet")):
        known.update(zip(stored["picture"], stored["cell"], strict=True))
    new = [name for name in pictures.dropna().unique() if name not in known]

    def read(start: int) -> Iterator[bytes]:
        for done, name in enumerate(new[start : start + SAVED_AT_ONCE], start):
            progress(done / len(new))
            with default_storage.open(image_file(project, name)) as file:
                yield file.read()

    for start in range(0, len(new), SAVED_AT_ONCE):
        with advising(IMAGE_VARIABLE):
            cells = as_cells(image_vectors(read(start), model))
        names = new[start : start + SAVED_AT_ONCE]
        save_frame(folder, pd.DataFrame({"picture": names, "cell": cells}))
        known.update(zip(names, cells, strict=True))
    return pictures.map(known).astype("str")


def embeddings_of(project: Project, columns: Iterable[Column]) -> Embeddings:
    """A lazy loader for each image column, so that the checks embed only what a feature reads."""

    def on_development_rows(column: Column) -> "pd.Series[str]":
        return embedding_of(project, column).iloc[load_problem(project).rows]

    return {c.name: partial(on_development_rows, c) for c in columns if c.kind == Kind.IMAGE}

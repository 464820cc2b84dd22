"""What a model can read of each item: embeddings of pictures and texts, or a row's columns."""

import io
import uuid
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from numpy.typing import NDArray

from flockstep.embedding import from_cells
from flockstep.embedding_models import RECIPE, image_model_name
from flockstep.errors import InputError
from flockstep.tables.schema import Kind, Use
from flockstep_crowd.methods.language.passages import Passages, embed_passages
from flockstep_crowd.methods.language.vectors import Vectors
from flockstep_crowd.models import Study
from flockstep_crowd.studies.columns import main_column, showable_columns, shown_columns
from flockstep_features.stored.embeddings import embedding_of
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Column, Project
from flockstep_platform.projects.store import development_rows, load_column, load_problem

MAX_EMBEDDED = 50_000


@dataclass(frozen=True)
class Inputs:
    rows: NDArray[np.intp]  # of the table: those that have an item
    items: Passages | Vectors | pd.DataFrame  # for the stand-in, one for each of `rows`
    machine: Vectors | pd.DataFrame  # for the comparison, one for each development row
    description: str


def read_inputs(run: Run, study: Study) -> Inputs:
    project, columns = study.project, shown_columns(study)
    main = main_column(columns)
    if main is None:
        index = pd.RangeIndex(project.n_rows)
        table = pd.DataFrame({c.name: load_column(project, c) for c in columns}, index=index)
        machine = development_rows(project, table_columns(project))
        return Inputs(np.arange(len(table)), table, machine, "the table's columns")

    values = load_column(project, main).dropna()
    if len(values) > MAX_EMBEDDED:
        raise InputError(f"At most {MAX_EMBEDDED:,} items are embedded; there are {len(values):,}.")
    model = image_model_name() if main.kind == Kind.IMAGE else study.embedding_model
    arrays = _embeddings(run, study, main, values, model)
    rows, whole = values.index.to_numpy(np.intp), arrays["whole"]
    everywhere = np.tile(whole.mean(axis=0), (project.n_rows, 1))
    everywhere[rows] = whole
    items = Passages(**arrays) if main.kind == Kind.TEXT else whole
    return Inputs(rows, items, everywhere[load_problem(project).rows], f"embeddings by {model}")


def table_columns(project: Project) -> list[Column]:
    return [
        column
        for column in showable_columns(project)
        if column.use == Use.INPUT and column.kind not in (Kind.IMAGE, Kind.TEXT)
    ]


def _embeddings(
    run: Run, study: Study, column: Column, values: "pd.Series[str]", model: str
) -> dict[str, Any]:
    """Computed once for the project, whichever of its studies asks first."""
    project = study.project
    key = f"{RECIPE} {model} {column.pk} {project.table_file}"
    for stored in project.studies.values_list("embeddings", flat=True):
        if key in stored:
            with default_storage.open(stored[key]) as file:
                return dict(np.load(file))
    run.progress(0.1, "Loading the embedding model")

    def report(done: float) -> None:
        run.progress(0.15 + 0.55 * done, "Embedding the items")

    arrays: dict[str, Any]
    if column.kind == Kind.IMAGE:
        cells = embedding_of(project, column, report).loc[values.index]
        arrays = {"whole": from_cells(cells).astype(np.float32)}
    else:
        arrays = vars(embed_passages(values.tolist(), report, model=model))
    np.savez(buffer := io.BytesIO(), **arrays)
    name = f"{project.folder}/embeddings/{uuid.uuid4().hex}.npz"
    name = default_storage.save(name, ContentFile(buffer.getvalue()))
    with run.fenced():
        Study.objects.filter(pk=study.pk).update(embeddings={key: name})
    return arrays

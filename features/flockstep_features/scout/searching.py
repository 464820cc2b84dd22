"""The job that runs Scout's search on a project, and stores what it suggests."""

import base64
from collections.abc import Collection, Sequence
from dataclasses import asdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

from flockstep.embedding import embedding_name, from_cells
from flockstep.errors import InputError
from flockstep.scout.names import Names
from flockstep.scout.search import suggest
from flockstep.tables.schema import Kind, Use
from flockstep.tables.wording import quote
from flockstep_features.judging.leaky_columns import leaky_columns
from flockstep_features.models import Suggestion
from flockstep_features.related_tables.aggregates import Aggregates
from flockstep_features.scout.services import data_key, discard_outdated
from flockstep_features.signals import names_wanted
from flockstep_features.stored.catalogue import doubted_columns
from flockstep_features.stored.embeddings import embedding_of
from flockstep_features.stored.values import load_accepted, load_values
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Column, Project
from flockstep_platform.projects.store import development_rows, load_problem

MAX_PICTURES = 50_000


def search(
    run: Run,
    *,
    data: str,
    seconds: float,
    focus: str = "",
    columns: Sequence[str] = (),
    rows: str = "",
) -> None:
    """A search on some `rows` adds to the suggestions, and one on all of them starts afresh."""
    project = run.job.project
    assert project is not None
    if rows and data != data_key(project):
        raise InputError("The data has changed since those rows were chosen. Choose them again.")
    run.progress(0.02, "Looking at the columns")
    problem, (_, accepted) = load_problem(project), load_accepted(project)
    every = list(project.columns.defer("profile"))
    barred = _suspected(project) | {column.name for column in every if not column.is_readable}
    own = [c for c in every if not c.file and c.use != Use.ID and c.name not in barred]
    embeddings, notes = _embeddings(run, project, [c for c in own if c.kind == Kind.IMAGE])
    replies: list[tuple[Any, Any]] = names_wanted.send(Project, project=project)
    names: Names = replies[0][1]
    start = 0.7 if embeddings else 0.05
    found = suggest(
        development_rows(project, own),
        problem,
        kinds={column.name: Kind(column.kind) for column in own},
        names=names,
        accepted=[load_values(project, feature) for feature in accepted],
        related=_OpenAggregates(project, barred) if project.related_tables.exists() else None,
        embeddings=embeddings,
        within=_positions(rows) if rows else None,
        seconds=seconds,
        progress=lambda share, text: run.progress(start + (1 - start) * share, text),
    )
    pictures = {embedding_name(name): name for name in embeddings}
    new = [
        Suggestion(
            project=project,
            focus=focus,
            focus_columns=list(columns),
            data_version=project.version,
            **asdict(one) | {"inputs": [pictures.get(name, name) for name in one.inputs]},
        )
        for one in found
    ]
    with run.fenced():
        if not rows:
            project.suggestions.all().delete()
        known = set(project.suggestions.values_list("name", flat=True))
        Suggestion.objects.bulk_create([one for one in new if one.name not in known])
        discard_outdated(project)
        kept = project.suggestions.filter(name__in=[one.name for one in new])
        run.done({"found": kept.count(), "notes": notes})


class _OpenAggregates(Aggregates):
    def __init__(self, project: Project, barred: Collection[str]) -> None:
        super().__init__(project)
        self.barred = barred

    def sensible(self) -> list[str]:
        return [name for name in super().sensible() if name not in self.barred]


def _suspected(project: Project) -> set[str]:
    """Columns that may give the target away, and that the model doesn't have already."""
    in_model = project.features.accepted().filter(column__isnull=False)
    suspected = doubted_columns(project) | leaky_columns(project)
    return suspected.difference(in_model.values_list("column__name", flat=True))


def _embeddings(
    run: Run, project: Project, columns: Sequence[Column]
) -> tuple[dict[str, NDArray[np.float64]], list[str]]:
    """Of the development rows, with a note on each column that the search must do without."""
    found, notes = {}, []
    for column in columns:
        try:
            if project.n_rows > MAX_PICTURES:
                raise InputError(f"It embeds at most {MAX_PICTURES:,}.")
            cells = embedding_of(
                project, column, lambda share: run.progress(0.7 * share, "Embedding the pictures")
            )
        except InputError as error:
            notes.append(f"Scout didn't look at the pictures in {quote(column)}. {error}")
        else:
            found[column.name] = from_cells(cells.iloc[load_problem(project).rows])
    return found, notes


def _positions(rows: str) -> NDArray[np.intp]:
    return np.flatnonzero(np.unpackbits(np.frombuffer(base64.b64decode(rows), np.uint8)))

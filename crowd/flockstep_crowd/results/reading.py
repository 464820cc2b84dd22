"""The job that loads models for a study's stand-ins, and stores what they make of its items.

A model that can't be loaded fails nothing: the problem is kept for the pages, and people answer.
"""

import math
from collections.abc import Sequence
from typing import Any

import pandas as pd
from django.core.files.storage import default_storage

from flockstep.errors import InputError
from flockstep.tables.schema import Kind
from flockstep_crowd.labelling.model_votes import stored_reading, stored_vectors
from flockstep_crowd.methods.endpoint.reader import EndpointReader
from flockstep_crowd.methods.stand_ins.readers import Interrupted, LocalReader, Reader
from flockstep_crowd.methods.stand_ins.stand_in import vectors_of
from flockstep_crowd.models import Question, Study
from flockstep_crowd.results.inputs import MAX_EMBEDDED, read_inputs
from flockstep_crowd.studies.columns import main_column, shown_columns
from flockstep_crowd.studies.endpoint import call_cap
from flockstep_crowd.studies.items import shuffled_rows
from flockstep_crowd.studies.readers import reader_of
from flockstep_crowd.studies.slots import is_offered, start_tally
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Project
from flockstep_platform.projects.images import image_file
from flockstep_platform.projects.store import load_column
from flockstep_platform.storage.files import save_frame


def read_items(run: Run, *, study_id: int) -> None:
    """First come the questions that wait for nothing else, then what all the others share."""
    study = Study.objects.select_related("project").filter(pk=study_id).first()
    if study is None:
        return
    asked = study.questions.filter(status=Question.Status.ASKED)
    for question in asked.filter(model_only=True):
        _read(run, question)
    unfinished = asked.exclude(study__status=Study.Status.FINISHED)
    with_people = unfinished.filter(model_only=False, study__machine_votes=True)
    if with_people.exists() and main_column(shown_columns(study)):
        _store_vectors(run, study)
    for question in with_people.all():
        if with_people.filter(pk=question.pk).exists():  # reading the last one took minutes
            _read(run, question)


def ask_reader(run: Run, study: Study, reader: Reader, text: str, rows: list[int]) -> pd.DataFrame:
    """Its chance for each answer, by row of the table."""
    main = main_column(shown_columns(study))
    assert main is not None
    values = load_column(study.project, main).iloc[rows].tolist()
    items = _Pictures(study.project, values) if main.kind == Kind.IMAGE else values
    run.progress(0, f"Loading {reader.name}")
    found = reader.chances(text, items, lambda done: run.progress(done, f"Answering “{text}”"))
    return found.set_axis(rows)


def _read(run: Run, question: Question) -> None:
    """Only the rows that this reader has not been asked about."""
    study, reader = question.study, reader_of(question)
    if reader is None or question.options:
        return
    same = question.reading.get("model") == reader.name
    before = stored_reading(question) if same else pd.DataFrame()
    try:
        wanted = _rows_to_send if isinstance(reader, EndpointReader) else _rows_to_read
        rows = wanted(question).difference(before.index, sort=False).tolist()
        if not rows:
            return
        new, problem = _as_far_as_it_gets(run, question, reader, rows)
        chances = pd.concat([before, new]) if len(before) else new
        file = save_frame(f"{study.project.folder}/stand-ins", chances.reset_index(names="row"))
        reading = {"model": reader.name, "file": file, "portable": isinstance(reader, LocalReader)}
        reading |= {"problem": problem} if problem else {}
    except InputError as error:
        reading = question.reading | {"problem": str(error)}
    with run.fenced():
        Question.objects.filter(pk=question.pk).update(reading=reading)
        start_tally(study)


def _as_far_as_it_gets(
    run: Run, question: Question, reader: Reader, rows: list[int]
) -> tuple[pd.DataFrame, str]:
    """Its chances, and what stopped it early, if anything did."""
    try:
        return ask_reader(run, question.study, reader, question.text, rows), ""
    except Interrupted as stop:
        if stop.chances.empty:
            raise
        return stop.chances.set_axis(rows[: len(stop.chances)]), str(stop)


def _rows_to_send(question: Question) -> "pd.Index[int]":
    """What people may be shown, in their order, up to this question's equal share of the calls."""
    study = question.study
    slots = question.slots.only("question", "row", "order", "skips").order_by("order")
    rows = pd.Index([slot.row for slot in slots if is_offered(study, slot)], dtype="int64")
    sharing = study.questions.filter(status=Question.Status.ASKED, model_only=False, options=[])
    share = math.ceil(call_cap(study) / max(sharing.count(), 1))
    return rows[rows.isin(shuffled_rows(study))][:share]


def _rows_to_read(question: Question) -> "pd.Index[int]":
    study = question.study
    if not question.model_only:
        return pd.Index(
            question.slots.filter(order__lt=study.max_items).values_list("row", flat=True)
        )
    main = main_column(shown_columns(study))
    assert main is not None
    rows = load_column(study.project, main).dropna().index
    if len(rows) > MAX_EMBEDDED:
        raise InputError(
            f"A model answers at most {MAX_EMBEDDED:,} items; there are {len(rows):,}."
        )
    return rows


def _store_vectors(run: Run, study: Study) -> None:
    rows = pd.Index(study.slots.values_list("row", flat=True).distinct())
    if rows.isin(stored_vectors(study).index).all():
        return
    try:
        inputs = read_inputs(run, study)
        assert not isinstance(inputs.items, pd.DataFrame)
        frame = pd.DataFrame(vectors_of(inputs.items), inputs.rows, dtype="float32")
        frame = frame.reindex(rows, fill_value=0).rename(columns=str).reset_index(names="row")
        vectors = {"file": save_frame(f"{study.project.folder}/stand-ins", frame)}
    except InputError as error:
        vectors = {"problem": str(error)}
    with run.fenced():
        Study.objects.filter(pk=study.pk).update(vectors=vectors)
        start_tally(study)


class _Pictures(Sequence[bytes]):
    """Each is fetched as it is needed, since together they may not fit in memory."""

    def __init__(self, project: Project, names: list[str]) -> None:
        self.project, self.names = project, names

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, place: Any) -> Any:
        if isinstance(place, slice):
            return _Pictures(self.project, self.names[place])
        with default_storage.open(image_file(self.project, self.names[place])) as file:
            return file.read()

"""The job that loads models for a study's stand-ins, and stores their outputs for its items.

If a model can't be loaded, the job still succeeds: the pages show why, and people do the labelling.
"""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
import pandas as pd
from django.core.files.storage import default_storage

from flockstep.errors import InputError
from flockstep.tables.schema import Kind
from flockstep.zero_shot import picture_bias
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
from flockstep_platform.projects.store import load_column, load_problem
from flockstep_platform.storage.files import save_frame

CALLS_BETWEEN_SAVES = 100


def read_items(run: Run, *, study_id: int) -> None:
    """Model-only questions come first, then the embeddings, and then the other questions."""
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
        if with_people.filter(pk=question.pk).exists():  # it may have been dropped meanwhile
            _read(run, question)


def ask_reader(
    run: Run, study: Study, reader: Reader, text: str, rows: list[int], part: int = 0, of: int = 1
) -> pd.DataFrame:
    """Its probability for each answer, by row of the table. `part` and `of` scale the progress."""
    main = main_column(shown_columns(study))
    assert main is not None
    values = load_column(study.project, main).iloc[rows].tolist()
    items = _Pictures(study.project, values) if main.kind == Kind.IMAGE else values
    if not part:
        run.progress(0, f"Loading {reader.name}")

    def report(done: float) -> None:
        run.progress((part + done) / of, f"Answering “{text}”")

    return reader.chances(text, items, report).set_axis(rows)


def _read(run: Run, question: Question) -> None:
    """Only the rows that this reader has not been asked about.

    An endpoint's calls may cost money, so its answers are saved in parts, in case the job stops.
    """
    study, reader = question.study, reader_of(question)
    if reader is None or question.options:
        return
    same = question.reading.get("model") == reader.name
    known = stored_reading(question) if same else pd.DataFrame()
    remote = isinstance(reader, EndpointReader)
    try:
        wanted = _rows_to_send(question) if remote else _rows_to_read(question)
        rows = wanted.difference(known.index, sort=False).to_numpy()
        if not len(rows):
            return
        parts = np.array_split(rows, math.ceil(len(rows) / CALLS_BETWEEN_SAVES) if remote else 1)
        for number, part in enumerate(parts):
            try:
                new = ask_reader(
                    run, study, reader, question.text, part.tolist(), number, len(parts)
                )
            except Interrupted as stop:
                if len(done := stop.chances):
                    _store(run, question, reader, known, done.set_axis(part[: len(done)]))
                raise
            known = _store(run, question, reader, known, new)
    except InputError as error:
        question.reading |= {"problem": str(error)}
    with run.fenced():
        Question.objects.filter(pk=question.pk).update(reading=question.reading)
        start_tally(study)


def _store(
    run: Run, question: Question, reader: Reader, known: pd.DataFrame, new: pd.DataFrame
) -> pd.DataFrame:
    """Save the new probabilities with the known ones, and return them all."""
    project, chances = question.study.project, pd.concat([known, new]) if len(known) else new
    file = save_frame(f"{project.folder}/stand-ins", chances.reset_index(names="row"))
    reading = {"model": reader.name, "file": file, "portable": isinstance(reader, LocalReader)}
    if isinstance(reader, LocalReader) and reader.pictures:
        # Once it is set, it stays, so that added rows don't change the answers for the others.
        if len(known):
            reading["bias"] = question.reading.get("bias", 0.0)
        else:
            reading["bias"] = picture_bias(chances["yes"].reindex(load_problem(project).rows))
    question.reading = reading
    with run.fenced():
        Question.objects.filter(pk=question.pk).update(reading=reading)
    return chances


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
            question.slots.filter(order__lt=study.sample_size).values_list("row", flat=True)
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

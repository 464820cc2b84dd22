"""The stand-in's votes on a question's items, renewed by a tally as labels arrive.

No model is loaded here: `results/reading.py` has stored what it reads.
"""

import hashlib
import math
from collections.abc import Sequence
from dataclasses import asdict
from functools import cached_property

import numpy as np
import pandas as pd

from flockstep_crowd.methods.language.vectors import Vectors
from flockstep_crowd.methods.stand_ins.voter import cast_ballot
from flockstep_crowd.methods.votes.with_model import FIRST_ITEMS
from flockstep_crowd.models import Answer, Question, Slot, Study
from flockstep_crowd.studies.columns import main_column, shown_columns
from flockstep_platform.projects.store import load_column
from flockstep_platform.storage.files import load_frame

# Each fit can reopen items, and each time that they are done the feature gets another verdict.
GROWTH_BETWEEN_FITS = 1.12


class Items:
    """What the stand-ins of a study learn from: its items' vectors, or the columns people see."""

    def __init__(self, study: Study) -> None:
        self.study, self.columns = study, shown_columns(study)
        self.embedded = main_column(self.columns) is not None
        self.version = (study.vectors, study.project.table_file, [c.pk for c in self.columns])
        self.wanted = False  # whether a stand-in has lacked vectors that a job could make

    @cached_property
    def _table(self) -> pd.DataFrame:
        if not self.embedded:
            return pd.DataFrame({c.name: load_column(self.study.project, c) for c in self.columns})
        return stored_vectors(self.study)

    def at(self, rows: list[int]) -> Vectors | pd.DataFrame | None:
        if not pd.Index(rows).isin(self._table.index).all():
            self.wanted |= self.embedded and "problem" not in self.study.vectors
            return None
        found = self._table.loc[rows]
        return found.to_numpy() if self.embedded else found


def stored_vectors(study: Study) -> pd.DataFrame:
    """By row of the table."""
    file = study.vectors.get("file")
    return load_frame(file).set_index("row") if file else pd.DataFrame()


def stored_reading(question: Question) -> pd.DataFrame:
    """A reader's chance for each answer, by row of the table."""
    file = question.reading.get("file")
    return load_frame(file).set_index("row") if file else pd.DataFrame({"yes": []})


def read_answers(question: Question) -> "pd.Series[str]":
    """Yes or no, for the rows that the reader answered."""
    yes = stored_reading(question)["yes"].dropna() > 0.5
    return yes.map({True: Answer.YES.value, False: Answer.NO.value}).astype("str")


def renew_votes(question: Question, slots: Sequence[Slot], items: Items, left_out: object) -> None:
    """It writes to `question.record` and to `slots`, whose answers must be people's alone.

    `left_out` must change when someone is excluded or erased, so that their labels are unlearned.
    """
    voting = question.study.machine_votes and not question.model_only
    basis = _digest(_stage_of(slots), question.reading, items.version, left_out, voting)
    if question.record.get("basis") == basis:
        return
    question.record = {"basis": basis}
    for slot in slots:
        slot.model_chances, slot.model_answer = {}, ""
    if question.model_only:
        said = read_answers(question)
        for slot, answer in zip(
            slots, said.reindex([s.row for s in slots]).fillna(""), strict=True
        ):
            slot.model_answer = answer
    elif voting:
        _vote(question, slots, items)


def _stage_of(slots: Sequence[Slot]) -> object:
    """It changes when the labelled items have grown enough, or the owner has changed the items."""
    labelled = max(sum(bool(slot.answer) for slot in slots), 1)
    steps = math.floor(math.log(labelled / FIRST_ITEMS, GROWTH_BETWEEN_FITS))
    return steps, len(slots), [(slot.row, slot.gold) for slot in slots if slot.gold]


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def _vote(question: Question, slots: Sequence[Slot], items: Items) -> None:
    rows, choices = [slot.row for slot in slots], question.answers
    given = np.array([choices.index(s.answer) if s.answer else -1 for s in slots], np.intp)
    reading = stored_reading(question).reindex(rows).to_numpy(np.float64)
    ballot = cast_ballot(
        items.at(rows) if (given >= 0).sum() >= FIRST_ITEMS else None,
        None if np.isnan(reading).all() else reading,
        given,
        vital=[choice != Answer.UNSURE for choice in choices],
    )
    question.record |= asdict(ballot.record)
    if ballot.chances is None or ballot.sure is None:
        return
    for slot, chances, sure in zip(slots, ballot.chances, ballot.sure, strict=True):
        slot.model_chances = dict(zip(choices, chances.round(3).tolist(), strict=True))
        slot.model_answer = choices[chances.argmax()] if sure else ""

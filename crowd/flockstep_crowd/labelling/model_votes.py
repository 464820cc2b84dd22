"""The stand-in's votes on a question's items, renewed by a tally as labels arrive.

No pretrained model is loaded here: `results/reading.py` has stored their outputs.
"""

import hashlib
import math
from dataclasses import asdict, replace
from functools import cached_property

import numpy as np
import pandas as pd

from flockstep.zero_shot import with_bias
from flockstep_crowd.labelling.counting import Count, positions_of
from flockstep_crowd.methods.language.vectors import Vectors
from flockstep_crowd.methods.stand_ins.voter import Ballot, cast_ballot
from flockstep_crowd.methods.votes.with_model import FIRST_ITEMS
from flockstep_crowd.models import Answer, Question, Study
from flockstep_crowd.studies.columns import main_column, shown_columns
from flockstep_platform.projects.store import load_column
from flockstep_platform.storage.files import load_frame

# Fits are spaced out, since each can put items back in the queue and so cause another verdict.
GROWTH_BETWEEN_FITS = 1.12


class Items:
    """What the stand-ins of a study learn from: its items' embeddings, or the columns shown."""

    def __init__(self, study: Study) -> None:
        self.study, self.columns = study, shown_columns(study)
        self.embedded = main_column(self.columns) is not None
        self.version = (study.vectors, study.project.table_file, [c.pk for c in self.columns])
        self.wanted = False  # set when embeddings are missing, so that the tally asks for them

    @cached_property
    def _table(self) -> pd.DataFrame:
        if not self.embedded:
            return pd.DataFrame({c.name: load_column(self.study.project, c) for c in self.columns})
        return stored_vectors(self.study)

    def are_pending(self, rows: "pd.Index[int]") -> bool:
        """Whether some of them have yet to be embedded."""
        possible = self.embedded and "problem" not in self.study.vectors
        pending = possible and not rows.isin(self._table.index).all()
        self.wanted |= pending
        return pending

    def at(self, rows: "pd.Index[int]") -> Vectors | pd.DataFrame | None:
        if self.are_pending(rows) or not rows.isin(self._table.index).all():
            return None
        found = self._table.loc[rows]
        return found.to_numpy() if self.embedded else found


def stored_vectors(study: Study) -> pd.DataFrame:
    """The items' embeddings, indexed by row of the table."""
    file = study.vectors.get("file")
    return load_frame(file).set_index("row") if file else pd.DataFrame()


def stored_reading(question: Question) -> pd.DataFrame:
    """A reader's probability for each answer, indexed by row of the table."""
    file = question.reading.get("file")
    return load_frame(file).set_index("row") if file else pd.DataFrame({"yes": []})


def read_answers(question: Question) -> "pd.Series[str]":
    """Yes or no, for the rows that the reader answered."""
    chances = stored_reading(question)["yes"].dropna()
    yes = with_bias(chances, question.reading.get("bias", 0.0)) > 0.5
    return yes.map({True: Answer.YES.value, False: Answer.NO.value}).astype("str")


def renew_votes(count: Count, items: Items, left_out: object) -> Count:
    """The count with the stand-in's new votes, if a fit is due. It also sets `question.record`.

    `left_out` must change when someone is excluded or erased, so that the stand-in is fitted again
    without their labels. This runs on a thread of its own, so it must not query the database.
    """
    question, slots = count.question, count.by_people
    voting = question.study.machine_votes and not question.model_only
    basis = _digest(_stage_of(slots), question.reading, items.version, left_out, voting)
    record, without = question.record, _digest(left_out)
    if record.get("basis") == basis:
        record["left_out"] = without  # records from earlier versions lack it
        return count
    can_stand = voting and record.get("votes") and record.get("left_out") == without
    if can_stand and items.are_pending(pd.Index(slots["row"])):
        return count  # the other items keep their votes until the added ones are embedded
    question.record = {"basis": basis, "left_out": without}
    chances, slots = (
        np.full(count.chances.shape, np.nan),
        slots.assign(chances="{}", model_answer=""),
    )
    if question.model_only:
        slots["model_answer"] = read_answers(question).reindex(slots["row"], fill_value="").array
    elif voting:
        ballot = _ballot(question, slots, items)
        question.record |= asdict(ballot.record)
        if ballot.chances is not None and ballot.sure is not None:
            chances = ballot.chances.round(3)
            lines = pd.DataFrame(chances, columns=question.answers).to_json(
                orient="records", lines=True
            )
            slots["chances"] = lines.splitlines()
            likeliest = pd.Index(question.answers)[ballot.chances.argmax(axis=1)]
            slots["model_answer"] = likeliest.where(ballot.sure, "")
    return replace(count, by_people=slots, chances=chances)


def _stage_of(slots: pd.DataFrame) -> object:
    """It changes when the labelled items have grown enough, or the owner has changed the items."""
    labelled = max(int((slots["answer"] != "").sum()), 1)
    steps = math.floor(math.log(labelled / FIRST_ITEMS, GROWTH_BETWEEN_FITS))
    gold = slots[slots["gold"] != ""]
    return steps, len(slots), list(zip(gold["row"].tolist(), gold["gold"].tolist(), strict=True))


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:16]


def _ballot(question: Question, slots: pd.DataFrame, items: Items) -> Ballot:
    rows, given = pd.Index(slots["row"]), positions_of(slots["answer"], question)
    reading = stored_reading(question).reindex(rows).to_numpy(np.float64)
    return cast_ballot(
        items.at(rows) if (given >= 0).sum() >= FIRST_ITEMS else None,
        None if np.isnan(reading).all() else reading,
        given,
        vital=[answer != Answer.UNSURE for answer in question.answers],
    )

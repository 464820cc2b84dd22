"""Turn a question's labels into one answer for each item. Pages, exports and the tally share it."""

import io
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.json
from django.db.models import F

from flockstep.release.encoding import Floats
from flockstep.tables.schema import Task
from flockstep_crowd.labelling.gaps import usable_slots
from flockstep_crowd.methods.votes.aggregation import aggregate
from flockstep_crowd.methods.votes.agreement import Counts, agreement
from flockstep_crowd.methods.votes.pilot import assess_pilot
from flockstep_crowd.methods.worth.promise import Promise, assess_promise
from flockstep_crowd.models import Answer, Label, Participant, Question, Study
from flockstep_platform.db.frames import read_frame
from flockstep_platform.models import Project
from flockstep_platform.projects.store import load_problem


@dataclass(frozen=True)
class Count:
    """One question's answers. Frames and arrays have a row for each slot, in the slots' `order`.

    `by_people` has the columns of `stored`, with `votes` counted afresh. It also has `answer`
    (empty if there is none, or a tie), `confidence`, and `is_answered` (it has a vote or is gold).
    """

    question: Question
    stored: pd.DataFrame  # from `read_slots`
    by_people: pd.DataFrame
    chances: Floats  # (slots, answers): the stand-in's probabilities, or NaN
    counts: Counts
    votes: pd.DataFrame  # one row a vote: `person`, and the positions of its `slot` and `answer`
    reliability: dict[int, float]  # of each person, on this question

    @cached_property
    def table(self) -> pd.DataFrame:
        """`by_people`, with the stand-in's answer where nobody has answered (`modelled`)."""
        table = self.by_people
        modelled = (table["model_answer"] != "") & ~table["is_answered"]
        if not modelled.any():
            return table.assign(modelled=False)
        said = positions_of(table["model_answer"], self.question)
        return table.assign(
            modelled=modelled,
            answer=table["answer"].mask(modelled, table["model_answer"]),
            confidence=table["confidence"].mask(modelled, self.chances[table.index, said]),
        )

    @cached_property
    def slots(self) -> list[Any]:
        """The rows of `table` as named tuples, for templates."""
        return list(self.table.itertuples())

    def held_back(self, study: Study) -> "pd.Series[bool]":
        """Whether each slot's answer is kept out of the feature: see `gaps.py`."""
        return self.table["is_answered"] & ~usable_slots(study, self.table)

    def summary(self, study: Study) -> dict[str, Any]:
        table, possible = self.table, self.question.answers
        answered = table["answer"][table["is_answered"] | table["modelled"]].value_counts()
        known = table["answer"].set_axis(table["row"])
        return {
            "answers": {
                answer or "tied": int(answered.get(answer, 0)) for answer in [*possible, ""]
            },
            "model_labelled": int(table["modelled"].sum()),
            "promise": asdict(promise_of(study.project, known[known != ""])),
            "held_back": int(self.held_back(study).sum()),
            "agreement": asdict(agreement(self.counts)),
            "pilot": asdict(assess_pilot(self.counts, unsure=possible.index(Answer.UNSURE))),
        }


def promise_of(project: Project, answers: "pd.Series[Any]") -> Promise:
    """`answers` are indexed by row of the table. Only development rows count."""
    problem = load_problem(project)
    position = pd.Index(problem.rows).get_indexer(answers.index)
    answers, target = answers[position >= 0], problem.y[position[position >= 0]]
    return assess_promise(answers, target, numeric=problem.task is Task.NUMERIC)


def read_slots(question: Question) -> pd.DataFrame:
    """As they are stored, sorted by `order`. `chances` is the JSON text of `model_chances`."""
    slots = question.slots.annotate(chances=F("model_chances"))
    numbers = dict.fromkeys(["id", "row", "order", "tier", "changes", "votes", "skips"], int)
    table = read_frame(slots, **numbers, gold=str, model_answer=str, chances=str)
    return table.sort_values("order", ignore_index=True)


def count_labels(question: Question) -> Count:
    """Count the labels as they are now, without waiting for a tally. Nothing is saved."""
    slots = read_slots(question)
    labels = Label.objects.filter(slot__question=question).counted()
    votes = read_frame(labels.annotate(person=F("participant")), slot=int, person=int, answer=str)
    return count_votes(question, slots, votes)


def count_study(
    study: Study, questions: Sequence[Question]
) -> tuple[list[Count], pd.DataFrame, dict[int, Participant]]:
    """`count_labels` for each question, from one pass over the study's labels.

    It also returns those labels (excluded people's too, each with its `question` and its slot's
    `gold`), and the participants by id.
    """
    # Slots are read before labels, so one that is answered meanwhile has a newer `changes`.
    slots = {question.pk: read_slots(question) for question in questions}
    given = Label.objects.filter(participant__study=study).given().annotate(person=F("participant"))
    labels = read_frame(given, slot=int, person=int, answer=str, seconds=float)
    people = {person.pk: person for person in study.participants.filter(preview=False)}
    if not slots:
        return [], labels.assign(question=0, gold="")[:0], people
    of_slot = pd.concat(own[["id", "gold"]].assign(question=pk) for pk, own in slots.items())
    labels = labels.join(of_slot.set_index("id"), on="slot", how="inner")  # quicker than in SQL
    counted = labels[labels["person"].isin([pk for pk in people if not people[pk].excluded])]
    counts = [count_votes(q, slots[q.pk], counted[counted["question"] == q.pk]) for q in questions]
    return counts, labels, people


def count_votes(question: Question, slots: pd.DataFrame, labels: pd.DataFrame) -> Count:
    """`slots` come from `read_slots`. `labels` have a `slot` (its id), `person` and `answer`."""
    answers = pd.Index([*question.answers, ""])  # so position -1 means no answer
    votes = pd.DataFrame(
        {
            "slot": pd.Index(slots["id"]).get_indexer(pd.Index(labels["slot"])),
            "person": labels["person"].to_numpy(),
            "answer": positions_of(labels["answer"], question),
        }
    )
    votes = votes[votes["slot"] >= 0]  # the others' slots were added after these were read
    counts = np.zeros((len(slots), len(question.answers)), np.intp)
    np.add.at(counts, (votes["slot"], votes["answer"]), 1)
    gold = positions_of(slots["gold"], question)
    known = {slot: int(gold[slot]) for slot in np.flatnonzero(gold >= 0).tolist()}
    consensus = aggregate(votes["slot"], votes["person"], votes["answer"], gold=known)

    likeliest, confidence = np.full(len(slots), -1), np.full(len(slots), np.nan)
    voted = np.fromiter(consensus.answers, np.intp)
    likeliest[voted] = [-1 if answer is None else answer for answer in consensus.answers.values()]
    confidence[voted] = np.fromiter(consensus.confidence.values(), float).round(2)
    # A lone yes from someone who is mostly wrong makes no the likelier answer. But nobody said no.
    nobody_said = (likeliest >= 0) & (counts[slots.index, likeliest] == 0)
    likeliest[nobody_said], confidence[nobody_said | (gold >= 0)] = -1, np.nan

    by_people = slots.assign(
        votes=counts.sum(axis=1),
        is_answered=counts.any(axis=1) | (gold >= 0),
        answer=answers[np.where(gold >= 0, gold, likeliest)],
        confidence=confidence,
    )
    chances = _parsed(slots["chances"], question.answers)
    return Count(question, slots, by_people, chances, counts, votes, consensus.reliability)


def positions_of(answers: "pd.Series[str]", question: Question) -> Counts:
    """Each answer's position among the question's, or -1."""
    codes, distinct = answers.factorize()
    return np.asarray(pd.Index(question.answers).get_indexer(pd.Index(distinct))[codes])


def _parsed(chances: "pd.Series[str]", answers: list[str]) -> Floats:
    if (chances == "{}").all():
        return np.full((len(chances), len(answers)), np.nan)
    layout = pa.json.ParseOptions(pa.schema(dict.fromkeys(answers, pa.float64())))
    lines = io.BytesIO("\n".join(chances.tolist()).encode())
    return np.column_stack(pa.json.read_json(lines, parse_options=layout).columns)

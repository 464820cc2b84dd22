"""What a question's labels say now. Pages, exports and the tally all count in this one way."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

import pandas as pd

from flockstep.tables.schema import Task
from flockstep_crowd.labelling.gaps import usable_slots
from flockstep_crowd.methods.votes.aggregation import Consensus, aggregate
from flockstep_crowd.methods.votes.agreement import agreement
from flockstep_crowd.methods.votes.pilot import assess_pilot
from flockstep_crowd.methods.votes.votes import Vote
from flockstep_crowd.methods.worth.promise import Promise, assess_promise
from flockstep_crowd.models import Answer, Label, Question, Slot, Study
from flockstep_platform.models import Project
from flockstep_platform.projects.store import load_problem


@dataclass(frozen=True)
class Count:
    slots: Sequence[Slot]  # in order, each with the `votes`, `answer` and `confidence` of now
    votes: list[Vote]
    by_slot: dict[int, list[Vote]]
    consensus: Consensus

    def held_back(self, study: Study) -> set[int]:
        """The rows whose answers are kept out of the feature."""
        usable = {slot.row for slot in usable_slots(study, self.slots)}
        return {slot.row for slot in self.slots if slot.is_answered} - usable

    def add_model_answers(self) -> None:
        """Where the stand-in is sure, and nobody has answered."""
        for slot in self.slots:
            if slot.model_answer and not slot.is_answered:
                slot.answer, slot.modelled = slot.model_answer, True
                slot.confidence = slot.model_chances.get(slot.answer)

    def promise(self, study: Study) -> Promise:
        answers = {slot.row: slot.answer for slot in self.slots if slot.answer}
        return promise_of(study.project, pd.Series(answers, dtype="str"))

    def summary(self, study: Study) -> dict[str, Any]:
        possible = self.slots[0].question.answers if self.slots else []
        answered = Counter(s.answer or "tied" for s in self.slots if s.is_answered or s.modelled)
        return {
            "answers": {answer: answered[answer] for answer in [*possible, "tied"]},
            "model_labelled": sum(slot.modelled for slot in self.slots),
            "promise": asdict(self.promise(study)),
            "held_back": len(self.held_back(study)),
            "agreement": asdict(agreement(self.votes)),
            "pilot": asdict(assess_pilot(self.votes, unsure=Answer.UNSURE.value)),
        }


def promise_of(project: Project, answers: "pd.Series[Any]") -> Promise:
    """`answers` are by row of the table. Only development rows count."""
    problem = load_problem(project)
    y = pd.Series(problem.y, problem.rows)
    answers = answers[answers.index.isin(y.index)]
    target = y.loc[answers.index].to_numpy()
    return assess_promise(answers, target, numeric=problem.task is Task.NUMERIC)


def count_labels(question: Question) -> Count:
    """Nothing is saved."""
    labels = Label.objects.filter(slot__question=question).counted().order_by("pk")
    votes = [Vote(*label) for label in labels.values_list("slot", "participant", "answer")]
    count = count_votes(list(question.slots.order_by("order")), votes)
    count.add_model_answers()
    return count


def count_votes(slots: Sequence[Slot], votes: list[Vote]) -> Count:
    """It writes people's answers to `slots`, which are one question's."""
    consensus = aggregate(votes, gold={slot.pk: slot.gold for slot in slots if slot.gold})
    by_slot: defaultdict[int, list[Vote]] = defaultdict(list)
    for vote in votes:
        by_slot[vote.item].append(vote)
    for slot in slots:
        given, likeliest = (
            [vote.answer for vote in by_slot[slot.pk]],
            consensus.answers.get(slot.pk),
        )
        slot.votes, slot.answer, slot.confidence = len(given), slot.gold, None
        # From someone who is mostly wrong, a lone yes makes no the likelier. But nobody said no.
        if given and not slot.gold and likeliest in (*given, None):
            slot.answer, slot.confidence = likeliest or "", round(consensus.confidence[slot.pk], 2)
    return Count(slots, votes, by_slot, consensus)

"""The job that weighs people, aggregates their labels, requeues items and publishes columns."""

from collections import Counter, defaultdict
from dataclasses import asdict
from operator import attrgetter
from typing import Any, TypeVar

from flockstep_crowd.labelling.gaps import usable_slots
from flockstep_crowd.labelling.publishing import publish
from flockstep_crowd.labelling.slots import lock_slots, tier_of
from flockstep_crowd.labels.aggregation import Consensus, aggregate
from flockstep_crowd.labels.agreement import agreement
from flockstep_crowd.labels.conduct import TimedAnswer, flag_people
from flockstep_crowd.labels.pilot import assess_pilot
from flockstep_crowd.labels.votes import Vote
from flockstep_crowd.models import Answer, Label, Participant, Question, Slot, Study
from flockstep_platform.jobs.run import Run
from flockstep_platform.row_writes import save_each

BATCH = 200  # records to a transaction, which the answers that touch them wait for
ASSESSED = ["reliability", "gold_right", "gold_seen", "flags"]
TALLIED = ["answer", "confidence", "tier", "votes"]

Record = TypeVar("Record")


def tally_study(run: Run, *, study_id: int) -> None:
    study = Study.objects.select_related("project").filter(pk=study_id).first()
    if study is None:
        return
    interim = study.full_tallies_done == study.full_tallies_asked
    questions = list(study.questions.select_related("column"))
    # Slots are read before labels: one that is answered meanwhile then shows as changed.
    slots = {question.pk: list(question.slots.order_by("order")) for question in questions}
    labels = Label.objects.filter(participant__study=study).given()
    fields = ("slot__question", "slot", "participant", "answer", "seconds")
    given = [TimedAnswer(*label) for label in labels.values_list(*fields)]
    people = {person.pk: person for person in study.participants.filter(preview=False)}

    votes: defaultdict[int, list[Vote]] = defaultdict(list)
    for label in given:
        if label.person in people and not people[label.person].excluded:
            votes[label.question].append(Vote(label.item, label.person, label.answer))
    gold = {slot.pk: slot.gold for own in slots.values() for slot in own if slot.gold}
    results = {
        pk: aggregate(votes[pk], gold={slot.pk: slot.gold for slot in own if slot.gold})
        for pk, own in slots.items()
    }
    before = {pk: attrgetter(*ASSESSED)(person) for pk, person in people.items()}
    _assess_people(people, given, votes, results, gold)
    changed = [p for pk, p in people.items() if attrgetter(*ASSESSED)(p) != before[pk]]
    for some in _batches(changed):
        with run.fenced():
            save_each(some, *ASSESSED)

    for done, question in enumerate(questions):
        run.progress(done / len(questions), "Aggregating")
        own = slots[question.pk]
        _update_slots(run, question, own, votes[question.pk], results[question.pk], people)
        publish(run, question, own, interim=interim)
    with run.fenced():
        Study.objects.filter(pk=study_id).update(full_tallies_done=study.full_tallies_asked)


def _assess_people(
    people: dict[int, Participant],
    given: list[TimedAnswer],
    votes: dict[int, list[Vote]],
    results: dict[int, Consensus],
    gold: dict[int, str],
) -> None:
    """Reliability is averaged over a person's labels. Excluded people keep their last one."""
    right: defaultdict[int, float] = defaultdict(float)
    total = Counter[int]()
    for question, cast in votes.items():
        for person, count in Counter(vote.person for vote in cast).items():
            right[person] += count * results[question].reliability[person]
            total[person] += count
    tests = [label for label in given if label.item in gold]
    seen = Counter(label.person for label in tests)
    passed = Counter(label.person for label in tests if label.answer == gold[label.item])
    flags: defaultdict[int, list[dict[str, str]]] = defaultdict(list)
    for flag in flag_people(given):
        flags[flag.person].append({"kind": flag.kind, "reason": flag.reason})
    for pk, person in people.items():
        person.reliability = round(right[pk] / total[pk], 2) if total[pk] else person.reliability
        person.gold_seen, person.gold_right = seen[pk], passed[pk]
        person.flags = flags[pk]


def _update_slots(
    run: Run,
    question: Question,
    slots: list[Slot],
    votes: list[Vote],
    result: Consensus,
    people: dict[int, Participant],
) -> None:
    by_slot: defaultdict[int, list[Vote]] = defaultdict(list)
    for vote in votes:
        by_slot[vote.item].append(vote)
    changed = []
    for slot in slots:
        cast, before = by_slot[slot.pk], attrgetter(*TALLIED)(slot)
        weights = [people[vote.person].reliability for vote in cast]
        slot.tier = tier_of(question.study, question, slot, [v.answer for v in cast], weights)
        slot.votes, slot.answer = len(cast), slot.gold or result.answers.get(slot.pk) or ""
        slot.confidence = round(result.confidence[slot.pk], 2) if cast and not slot.gold else None
        if attrgetter(*TALLIED)(slot) != before:
            changed.append(slot)

    for some in _batches(changed):
        with run.fenced():
            lock_slots(Slot.objects.filter(pk__in=[slot.pk for slot in some]))
            save_each(some, "answer", "confidence")
            # A slot keeps its place in the queue if it, or its question, has changed meanwhile.
            if Question.objects.filter(pk=question.pk, status=question.status).exists():
                save_each(some, "tier", "votes", matching=["changes"])
    summary = _summary(question.study, slots, votes)
    with run.fenced():
        Question.objects.filter(pk=question.pk).update(summary=summary)


def _batches(records: list[Record]) -> list[list[Record]]:
    return [records[start : start + BATCH] for start in range(0, len(records), BATCH)]


def _summary(study: Study, slots: list[Slot], votes: list[Vote]) -> dict[str, Any]:
    answered = Counter(slot.answer or "tied" for slot in slots if slot.votes or slot.gold)
    usable = sum(bool(slot.votes or slot.gold) for slot in usable_slots(study, slots))
    return {
        "answers": {answer: answered[answer] for answer in [*Answer.values, "tied"]},
        "held_back": answered.total() - usable,
        "agreement": asdict(agreement(votes)),
        "pilot": asdict(assess_pilot(votes, unsure=Answer.UNSURE.value)),
    }

"""The job that weighs people and stand-ins, counts votes, requeues items and publishes columns."""

from collections import Counter, defaultdict
from operator import attrgetter
from typing import TypeVar

from flockstep_crowd.labelling.counting import Count, count_votes
from flockstep_crowd.labelling.model_votes import Items, renew_votes
from flockstep_crowd.labelling.publishing import publish
from flockstep_crowd.methods.votes.conduct import TimedAnswer, flag_people
from flockstep_crowd.methods.votes.votes import Vote
from flockstep_crowd.models import Label, Participant, Question, Slot, Study
from flockstep_crowd.studies.basis import changes_since_analysis
from flockstep_crowd.studies.lifecycle import request_analysis
from flockstep_crowd.studies.readers import request_reading
from flockstep_crowd.studies.slots import lock_slots, tier_of
from flockstep_features.models import Status
from flockstep_platform.db.row_writes import save_each
from flockstep_platform.jobs.run import Run

BATCH = 200  # records to a transaction, which the answers that touch them wait for
ASSESSED = ["reliability", "gold_right", "gold_seen", "flags"]
FOUND = ["answer", "confidence", "model_chances", "model_answer"]
TALLIED = [*FOUND, "tier", "votes"]

Record = TypeVar("Record")


def tally_study(run: Run, *, study_id: int) -> None:
    study = Study.objects.select_related("project").filter(pk=study_id).first()
    if study is None:
        return
    interim = study.full_tallies_done == study.full_tallies_asked
    questions = list(study.questions.select_related("column"))
    # Slots are read before labels: one that is answered meanwhile then shows as changed.
    slots = {question.pk: list(question.slots.order_by("order")) for question in questions}
    labels = Label.objects.filter(participant__study=study).given().order_by("pk")
    fields = ("slot__question", "slot", "participant", "answer", "seconds")
    given = [TimedAnswer(*label) for label in labels.values_list(*fields)]
    people = {person.pk: person for person in study.participants.filter(preview=False)}

    votes: defaultdict[int, list[Vote]] = defaultdict(list)
    for label in given:
        if label.person in people and not people[label.person].excluded:
            votes[label.question].append(Vote(label.item, label.person, label.answer))
    gold = {slot.pk: slot.gold for own in slots.values() for slot in own if slot.gold}
    stored = {slot.pk: attrgetter(*TALLIED)(slot) for own in slots.values() for slot in own}
    counts = {pk: count_votes(own, votes[pk]) for pk, own in slots.items()}
    before = {pk: attrgetter(*ASSESSED)(person) for pk, person in people.items()}
    _assess_people(people, given, counts, gold)
    changed = [p for pk, p in people.items() if attrgetter(*ASSESSED)(p) != before[pk]]
    for some in _batches(changed):
        with run.fenced():
            save_each(some, *ASSESSED)

    items = Items(study)
    erased = study.joined - sum(person.number <= study.joined for person in people.values())
    left_out = (erased, sorted(pk for pk, person in people.items() if person.excluded))
    for done, question in enumerate(questions):
        run.progress(done / len(questions), "Aggregating")
        count = counts[question.pk]
        renew_votes(question, count.slots, items, left_out)
        count.add_model_answers()
        question.summary = count.summary(study)
        question.unlikely = _is_unlikely(question)
        _update_slots(run, question, count, stored, people)
        publish(run, question, count.slots, interim=interim)
    with run.fenced():
        if items.wanted:
            request_reading(study)
        Study.objects.filter(pk=study_id).update(full_tallies_done=study.full_tallies_asked)
    _renew_results(run, study_id)


def _is_unlikely(question: Question) -> bool:
    """A verdict that accepts it knows better, since it sees the other features too."""
    if not question.study.stop_early or question.model_only:
        return False
    accepted = question.feature is not None and question.feature.status == Status.ACCEPTED
    return bool(question.summary["promise"]["unlikely"]) and not accepted


def _renew_results(run: Run, study_id: int) -> None:
    """A finished study's results follow its answers. An open one's would be forever renewed."""
    study = Study.objects.filter(pk=study_id, status=Study.Status.FINISHED).first()
    if study is None or (study.analysis_job and study.analysis_job.is_unfinished):
        return
    if changes_since_analysis(study):
        with run.fenced():
            request_analysis(study=study)


def _assess_people(
    people: dict[int, Participant],
    given: list[TimedAnswer],
    counts: dict[int, Count],
    gold: dict[int, str],
) -> None:
    """Reliability is averaged over a person's labels. Excluded people keep their last one."""
    right: defaultdict[int, float] = defaultdict(float)
    total = Counter[int]()
    for count in counts.values():
        for person, cast in Counter(vote.person for vote in count.votes).items():
            right[person] += cast * count.consensus.reliability[person]
            total[person] += cast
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
    count: Count,
    stored: dict[int, tuple[object, ...]],
    people: dict[int, Participant],
) -> None:
    changed = []
    for slot in count.slots:
        cast = count.by_slot[slot.pk]
        weights = [people[vote.person].reliability for vote in cast]
        slot.tier = tier_of(question.study, question, slot, [v.answer for v in cast], weights)
        if attrgetter(*TALLIED)(slot) != stored[slot.pk]:
            changed.append(slot)

    for some in _batches(changed):
        with run.fenced():
            lock_slots(Slot.objects.filter(pk__in=[slot.pk for slot in some]))
            save_each(some, *FOUND)
            # A slot keeps its place in the queue if it, or its question, has changed meanwhile.
            if Question.objects.filter(pk=question.pk, status=question.status).exists():
                save_each(some, "tier", "votes", matching=["changes"])
    with run.fenced():
        save_each([question], "summary", "record", "unlikely")


def _batches(records: list[Record]) -> list[list[Record]]:
    return [records[start : start + BATCH] for start in range(0, len(records), BATCH)]

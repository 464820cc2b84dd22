"""The tally job: count a study's votes, rate its people, reorder the queue and update features."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from operator import attrgetter

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from flockstep.stats.sampling import Rows
from flockstep_crowd.labelling.counting import Count, count_study
from flockstep_crowd.labelling.model_votes import Items, renew_votes
from flockstep_crowd.labelling.publishing import publish
from flockstep_crowd.labelling.tiers import tiers_of
from flockstep_crowd.methods.votes.conduct import flag_people
from flockstep_crowd.models import Participant, Question, Slot, Study
from flockstep_crowd.studies.basis import changes_since_analysis
from flockstep_crowd.studies.lifecycle import request_analysis
from flockstep_crowd.studies.readers import request_reading
from flockstep_crowd.studies.slots import lock_slots_by_id
from flockstep_features.models import Status
from flockstep_platform.db.row_writes import save_each, update_rows
from flockstep_platform.jobs.run import Run

BATCH = 2000  # rows written in one transaction, which participants' answers may have to wait for
ASSESSED = ["reliability", "gold_right", "gold_seen", "flags"]


def tally_study(run: Run, *, study_id: int) -> None:
    study = Study.objects.select_related("project").filter(pk=study_id).first()
    if study is None:
        return
    interim = study.full_tallies_done == study.full_tallies_asked
    questions = list(study.questions.select_related("column"))
    counts, labels, people = count_study(study, questions)
    _assess_people(run, people, labels, counts)

    items, reliability = Items(study), {pk: person.reliability for pk, person in people.items()}
    erased = study.joined - sum(person.number <= study.joined for person in people.values())
    left_out = (erased, sorted(pk for pk, person in people.items() if person.excluded))
    renew = partial(renew_votes, items=items, left_out=left_out)
    with ThreadPoolExecutor(1) as pool:  # it fits the next stand-ins while this thread writes
        for done, count in enumerate(pool.map(renew, counts)):
            run.progress(done / len(questions), "Counting the answers")
            _update_question(run, count, reliability, interim=interim)
    with run.fenced():
        if items.wanted:
            request_reading(study)
        Study.objects.filter(pk=study_id).update(full_tallies_done=study.full_tallies_asked)
    _renew_results(run, study_id)


def _update_question(
    run: Run, count: Count, reliability: dict[int, float | None], *, interim: bool
) -> None:
    question = count.question
    question.summary = count.summary(question.study)
    question.unlikely = _is_unlikely(question)
    slots = count.by_people.assign(tier=tiers_of(count, reliability))
    _save_changes(run, question, count.stored, slots)
    publish(run, count, settled=bool((slots["tier"] == Slot.SETTLED).all()), interim=interim)


def _is_unlikely(question: Question) -> bool:
    """An accepted question never is: its verdict took the other features into account too."""
    if not question.study.stop_early or question.model_only:
        return False
    accepted = question.feature is not None and question.feature.status == Status.ACCEPTED
    return bool(question.summary["promise"]["unlikely"]) and not accepted


def _renew_results(run: Run, study_id: int) -> None:
    """Analyse the study again if its answers changed, unless people are still answering."""
    study = Study.objects.filter(pk=study_id, status=Study.Status.FINISHED).first()
    if study is None or (study.analysis_job and study.analysis_job.is_unfinished):
        return
    if changes_since_analysis(study):
        with run.fenced():
            request_analysis(study=study)


def _assess_people(
    run: Run, people: dict[int, Participant], labels: pd.DataFrame, counts: Iterable[Count]
) -> None:
    """Reliability is averaged over a person's labels. Excluded people keep their last one."""
    right: defaultdict[int, float] = defaultdict(float)
    total = Counter[int]()
    for count in counts:
        for person, cast in Counter(count.votes["person"].tolist()).items():
            right[person] += cast * count.reliability[person]
            total[person] += cast
    tests = labels[labels["gold"] != ""]
    seen = Counter(tests["person"].tolist())
    passed = Counter(tests["person"][tests["answer"] == tests["gold"]].tolist())
    flags: defaultdict[int, list[dict[str, str]]] = defaultdict(list)
    for flag in flag_people(labels):
        flags[flag.person].append({"kind": flag.kind, "reason": flag.reason})

    changed = []
    for pk, person in people.items():
        before = attrgetter(*ASSESSED)(person)
        person.reliability = round(right[pk] / total[pk], 2) if total[pk] else person.reliability
        person.gold_seen, person.gold_right, person.flags = seen[pk], passed[pk], flags[pk]
        if attrgetter(*ASSESSED)(person) != before:
            changed.append(person)
    for start in range(0, len(changed), BATCH):
        with run.fenced():
            save_each(changed[start : start + BATCH], *ASSESSED)


def _save_changes(run: Run, question: Question, stored: pd.DataFrame, slots: pd.DataFrame) -> None:
    """Write the slots that differ from those stored, and then the question."""

    def differ(*names: str) -> NDArray[np.bool_]:
        return np.asarray((slots[list(names)] != stored[list(names)]).any(axis=1))

    def rows(which: Rows, *names: str) -> list[tuple[object, ...]]:
        return list(zip(*(slots[name].take(which).tolist() for name in names), strict=True))

    new_vote, moved = differ("chances", "model_answer"), differ("tier", "votes")
    changed = np.flatnonzero(new_vote | moved)
    for start in range(0, len(changed), BATCH):
        some = changed[start : start + BATCH]
        votes = rows(some[new_vote[some]], "chances", "model_answer", "id")
        places = rows(some[moved[some]], "tier", "votes", "changes", "id")
        with run.fenced():
            lock_slots_by_id(slots["id"].take(some).tolist())
            update_rows(Slot, ["model_chances", "model_answer"], votes)
            # A slot keeps its place in the queue if it, or its question, has changed meanwhile.
            if Question.objects.filter(pk=question.pk, status=question.status).exists():
                update_rows(Slot, ["tier", "votes"], places, matching=["changes"])
    with run.fenced():
        save_each([question], "summary", "record", "unlikely")

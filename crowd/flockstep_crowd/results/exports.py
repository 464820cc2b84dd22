"""A study's data as CSV. `row` counts the table's rows from 0; the holdout's are left out.

An owner's copy also names each picture's file, which often tells its class.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import cache
from itertools import chain

from django.http import Http404, HttpResponseBase

from flockstep.tables.schema import Kind, Use
from flockstep_crowd.models import Label, Reason, Study
from flockstep_crowd.people.moderation import people_of
from flockstep_crowd.people.visits import visits_of
from flockstep_crowd.studies.lookup import study_for
from flockstep_platform.access import Visitor, role_in
from flockstep_platform.models import Project, Role
from flockstep_platform.web.downloads import csv_response

Rows = Iterator[Sequence[object]]  # the header first


def export(user: Visitor, slug: str, study_id: int, name: str) -> HttpResponseBase:
    import pandas as pd

    if name not in EXPORTS:
        raise Http404
    make, needs = EXPORTS[name]
    study = study_for(user, slug, study_id, needs)
    rows = make(study)
    if needs != Role.OWNER and role_in(user, study.project) == Role.OWNER:
        rows = _with_files(study.project, rows)
    header = [str(cell) for cell in next(rows)]
    table = pd.DataFrame(list(rows), columns=header, dtype=object).infer_objects()
    return csv_response(f"{slug}-study-{study.pk}-{name}.csv", table)


def _with_files(project: Project, rows: Rows) -> Rows:
    """A `file` for each `row`, a `chosen_file` for each `chosen_row`, and so on."""
    from flockstep_platform.projects.picture_names import original_names
    from flockstep_platform.projects.store import load_column

    pictures = project.columns.filter(kind=Kind.IMAGE).first()
    if pictures is None:
        return rows
    files = dict[object, str](original_names(project, load_column(project, pictures)).items())
    header = [str(cell) for cell in next(rows)]
    places = [place for place, name in enumerate(header) if name.endswith("row")]
    header += [header[place].removesuffix("row") + "file" for place in places]
    return chain([header], ([*row, *(files[row[place]] for place in places)] for row in rows))


def _names(study: Study) -> dict[int, str]:
    return {person.pk: str(person) for person in study.participants.all()}


def _reasons(study: Study) -> Rows:
    yield ["round", "person", "chosen_row", "other_row", "correct", "reason", "pasted", "excluded"]
    names = _names(study)
    reasons = Reason.objects.filter(round__study=study).order_by("pk")
    for r in reasons.select_related("round", "participant"):
        guess = [r.chosen_row, r.other_row, r.correct, r.text, r.pasted]
        yield [r.round.number, names[r.participant_id], *guess, r.participant.excluded]


def _labels(study: Study) -> Rows:
    yield ["person", "question", "version", "row", "answer", "seconds", "excluded"]
    names = _names(study)
    labels = Label.objects.filter(participant__study=study).given().order_by("pk")
    fields = ("participant", "slot__question", "slot__row", "answer", "seconds")
    questions = cache(lambda pk: study.questions.get(pk=pk))
    written = cache(lambda pk, answer: questions(pk).written(answer))
    for person, pk, row, answer, *rest in labels.values_list(
        *fields, "participant__excluded"
    ).iterator():
        asked = questions(pk)
        yield [names[person], asked.text, asked.version, row, written(pk, answer), *rest]


def _answers(study: Study) -> Rows:
    from flockstep.tables.problem import HOLDOUT
    from flockstep_crowd.labelling.counting import count_labels
    from flockstep_crowd.labelling.publishing import MODELLED, answers_by_row, source_of
    from flockstep_platform.projects.store import load_column, load_splits

    yield [
        "question",
        "version",
        "row",
        "id",
        "answer",
        "confidence",
        "labels",
        "source",
        "held_back",
    ]
    project = study.project
    id_column = project.columns.filter(use=Use.ID).first()
    ids = load_column(project, id_column).tolist() if id_column else [""] * project.n_rows
    unsealed = load_splits(project)["part"] != HOLDOUT
    for question in study.questions.all():
        count = count_labels(question)
        asked, held_back = [question.text, question.version], count.held_back(study)
        known = {slot.row: slot for slot in count.slots if slot.is_answered or slot.modelled}
        for row, slot in sorted(known.items()):
            answer = [question.written(slot.answer) or "unresolved", slot.confidence, slot.votes]
            yield [*asked, row, ids[row], *answer, source_of(study, slot), row in held_back]
        answers = answers_by_row(question, count.slots)
        modelled = answers["answer"][unsealed & (answers["source"] == MODELLED)]
        for row, said in zip(modelled.index, modelled, strict=True):
            if row not in known:
                yield [*asked, row, ids[row], question.written(said), None, 0, MODELLED, False]


def _people(study: Study) -> Rows:
    visits = [(person, visit) for person in people_of(study) for visit in visits_of(person)]
    extra = sorted({name for _, visit in visits for name in visit.parameters})
    yield [
        *("person", "panel_id", "joined_at", "finished_at", "outcome", "answers", "reliability"),
        *("gold_right", "gold_seen", "flags", "excluded", *extra),
    ]
    for p, v in visits:
        times = [
            time and time.isoformat(timespec="seconds") for time in (v.joined_at, v.finished_at)
        ]
        flags = " ".join(flag["kind"] for flag in p.flags)
        yield [
            *(str(p), p.panel_id, *times, v.outcome, v.answers, p.reliability),
            *(p.gold_right, p.gold_seen, flags, p.excluded, *map(v.parameters.get, extra)),
        ]


EXPORTS: dict[str, tuple[Callable[[Study], Rows], Role]] = {
    "reasons": (_reasons, Role.CONTRIBUTOR),
    "labels": (_labels, Role.CONTRIBUTOR),
    "answers": (_answers, Role.CONTRIBUTOR),
    "people": (_people, Role.OWNER),
}

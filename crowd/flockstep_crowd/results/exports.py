"""A study's data as CSV. `row` counts the table's rows from 0; the holdout's are left out.

An owner's copy also names each picture's file, which often tells its class.
"""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

from django.db.models import F
from django.http import Http404, HttpResponseBase

from flockstep.tables.schema import Kind, Use
from flockstep_crowd.models import Label, Reason, Study
from flockstep_crowd.people.moderation import people_of
from flockstep_crowd.people.visits import visits_of
from flockstep_crowd.studies.lookup import study_for
from flockstep_platform.access import Visitor, role_in
from flockstep_platform.models import Project, Role
from flockstep_platform.web.downloads import csv_response

if TYPE_CHECKING:
    import pandas as pd

    from flockstep_crowd.labelling.counting import Count

ANSWER_COLUMNS = [
    *("question", "version", "row", "id", "answer", "confidence", "labels", "source", "held_back")
]


def export(user: Visitor, slug: str, study_id: int, name: str) -> HttpResponseBase:
    if name not in EXPORTS:
        raise Http404
    make, needs = EXPORTS[name]
    study = study_for(user, slug, study_id, needs)
    table = make(study)
    if needs != Role.OWNER and role_in(user, study.project) == Role.OWNER:
        table = _with_files(study.project, table)
    return csv_response(f"{slug}-study-{study.pk}-{name}.csv", table)


def _with_files(project: Project, table: "pd.DataFrame") -> "pd.DataFrame":
    """A `file` for each `row`, a `chosen_file` for each `chosen_row`, and so on."""
    from flockstep_platform.projects.picture_names import original_names
    from flockstep_platform.projects.store import load_column

    pictures = project.columns.filter(kind=Kind.IMAGE).first()
    if pictures is None:
        return table
    files = original_names(project, load_column(project, pictures))
    rows = [name for name in table.columns if name.endswith("row")]
    return table.assign(**{n.removesuffix("row") + "file": table[n].map(files) for n in rows})


def _frame(header: list[str], rows: list[list[Any]]) -> "pd.DataFrame":
    import pandas as pd

    return pd.DataFrame(rows, columns=header, dtype=object).infer_objects()


def _reasons(study: Study) -> "pd.DataFrame":
    names = {person.pk: str(person) for person in study.participants.all()}
    reasons = Reason.objects.filter(round__study=study).order_by("pk")
    fields = ("chosen_row", "other_row", "correct", "text", "pasted", "participant__excluded")
    found = reasons.values_list("round__number", "participant", *fields)
    return _frame(
        ["round", "person", "chosen_row", "other_row", "correct", "reason", "pasted", "excluded"],
        [[round, names[person], *rest] for round, person, *rest in found],
    )


def _labels(study: Study) -> "pd.DataFrame":
    """Names and texts are looked up once for each person and question, and kept as categories."""
    import pandas as pd

    from flockstep_platform.db.frames import read_frame

    given = Label.objects.filter(participant__study=study).given()
    labels = read_frame(
        given.annotate(question=F("slot__question"), row=F("slot__row")),
        **dict.fromkeys(["id", "participant", "question", "row"], int),
        answer=str,
        seconds=float,
    ).sort_values("id", ignore_index=True)
    people = [[p.pk, str(p), p.excluded] for p in study.participants.all()]
    answers = [
        [q.pk, answer, q.text, q.version, q.written(answer)]
        for q in study.questions.all()
        for answer in q.answers
    ]
    of_person = _frame(["participant", "person", "excluded"], people)
    of_answer = _frame(["question", "answer", "text", "version", "written"], answers)
    if len(labels):
        labels = labels.merge(of_person.astype({"person": "category"}))
        labels = labels.merge(of_answer.astype({"text": "category", "written": "category"}))
    columns = ["person", "text", "version", "row", "written", "seconds", "excluded"]
    table = pd.DataFrame(labels, columns=columns)
    return table.rename(columns={"text": "question", "written": "answer"})


def _answers(study: Study) -> "pd.DataFrame":
    import pandas as pd

    from flockstep_crowd.labelling.counting import count_study
    from flockstep_platform.projects.store import load_column

    counts, *_ = count_study(study, list(study.questions.all()))
    parts = [_answers_to(count) for count in counts]
    if not parts:
        return _frame(ANSWER_COLUMNS, [])
    table, ids = (
        pd.concat(parts, ignore_index=True),
        study.project.columns.filter(use=Use.ID).first(),
    )
    table["id"] = load_column(study.project, ids).array.take(table["row"].to_numpy()) if ids else ""
    return table[ANSWER_COLUMNS]


def _answers_to(count: "Count") -> "pd.DataFrame":
    """The items of the study's sample, and then the other rows that a model answered."""
    import pandas as pd

    from flockstep.tables.problem import HOLDOUT
    from flockstep_crowd.labelling.publishing import MODELLED, answers_by_row, sources_of
    from flockstep_platform.projects.store import load_splits

    question, study = count.question, count.question.study
    slots = count.table.assign(
        source=sources_of(study, count.table), held_back=count.held_back(study)
    )
    known = slots[slots["is_answered"] | slots["modelled"]].sort_values("row")
    known = known.rename(columns={"votes": "labels"})
    by_row = answers_by_row(count).drop(index=pd.Index(known["row"]))
    unsealed = load_splits(study.project)["part"][by_row.index] != HOLDOUT
    others = by_row[unsealed & (by_row["source"] == MODELLED)].reset_index(names="row")
    table = pd.concat([known, others.assign(labels=0, held_back=False)], ignore_index=True)
    written = {answer: question.written(answer) for answer in question.answers} | {"": "unresolved"}
    return table[["row", "confidence", "labels", "source", "held_back"]].assign(
        question=question.text, version=question.version, answer=table["answer"].map(written)
    )


def _people(study: Study) -> "pd.DataFrame":
    visits = [(person, visit) for person in people_of(study) for visit in visits_of(person)]
    extra = sorted({name for _, visit in visits for name in visit.parameters})
    header = [
        *("person", "panel_id", "joined_at", "finished_at", "outcome", "answers", "reliability"),
        *("gold_right", "gold_seen", "flags", "excluded", *extra),
    ]
    rows = []
    for p, v in visits:
        times = [t and t.isoformat(timespec="seconds") for t in (v.joined_at, v.finished_at)]
        visit = [str(p), p.panel_id, *times, v.outcome, v.answers, p.reliability]
        checks = [p.gold_right, p.gold_seen, " ".join(flag["kind"] for flag in p.flags), p.excluded]
        rows.append([*visit, *checks, *map(v.parameters.get, extra)])
    return _frame(header, rows)


EXPORTS: dict[str, tuple[Callable[[Study], "pd.DataFrame"], Role]] = {
    "reasons": (_reasons, Role.CONTRIBUTOR),
    "labels": (_labels, Role.CONTRIBUTOR),
    "answers": (_answers, Role.CONTRIBUTOR),
    "people": (_people, Role.OWNER),
}

"""The job behind the results page: stand-ins, the comparison, and where the model is weak."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from django.db.models import QuerySet
from django.utils import timezone

from flockstep.errors import InputError
from flockstep.model.design import Floats
from flockstep.tables.problem import Problem
from flockstep_crowd.job_kinds import TALLY
from flockstep_crowd.labelling.counting import Count, count_study
from flockstep_crowd.labelling.publishing import MODELLED, answers_by_row, typical_rows
from flockstep_crowd.methods.stand_ins.by_answer import learn_answers
from flockstep_crowd.methods.worth.comparison import Guess, compare_sources
from flockstep_crowd.methods.worth.weak_spots import weak_regions, worst_errors
from flockstep_crowd.models import Question, Reason, Study
from flockstep_crowd.results.inputs import Inputs, read_inputs, table_columns
from flockstep_crowd.studies.basis import features_digest, read_basis
from flockstep_crowd.studies.columns import main_column, shown_columns
from flockstep_crowd.studies.slots import request_tally
from flockstep_platform.jobs.run import Run
from flockstep_platform.jobs.runner import finish
from flockstep_platform.models import Job
from flockstep_platform.projects.store import development_rows, load_problem
from flockstep_platform.storage.files import save_frame

WORST_SHARE = 0.1
MOST_FOCUS_ROWS = 300
MOST_REGIONS = 3


def analyse_study(run: Run, *, study_id: int) -> None:
    study = Study.objects.select_related("project").filter(pk=study_id).first()
    if study is None:
        return
    basis = read_basis(study)  # read first, so that any later change marks the report as outdated
    study.refresh_from_db(fields=["untallied"])
    if study.untallied:
        request_tally(study)
    _await_tallies(run, study_id)
    # Embedding may take minutes, so the crowd's own results, which need none, are shown first.
    if not study.report and main_column(shown_columns(study)):
        _report(run, study, basis, None, note="Machine features follow when the analysis ends.")
    try:
        inputs = read_inputs(run, study)
    except InputError as error:
        note = f"There are no machine features or stand-ins. {error}"
        _report(run, study, basis, None, note=note)
        return
    run.progress(0.7, "Training the stand-ins")
    counts, *_ = count_study(study, list(_answered(study).filter(model_only=False)))
    for count in counts:
        _train(run, count, inputs)
    if _answered(study).filter(use_stand_in=True).exists():
        request_tally(study)
        _await_tallies(run, study_id)
    run.progress(0.85, "Comparing the models")
    _report(run, study, basis, inputs)


def _answered(study: Study) -> QuerySet[Question]:
    return study.questions.filter(status=Question.Status.ASKED, column__isnull=False)


def _report(
    run: Run, study: Study, basis: dict[str, str], inputs: Inputs | None, *, note: str = ""
) -> None:
    project, asked, features = study.project, _answered(study), features_digest(study)
    problem = load_problem(project)
    columns = [question.column for question in asked if question.column]
    answers = development_rows(project, [column for column in columns if column.is_readable])
    comparison = compare_sources(
        problem,
        machine=inputs.machine if inputs else None,
        crowd=answers,
        guesses=_guesses(study, problem),
    )
    described = pd.concat([answers, development_rows(project, table_columns(project))], axis=1)
    report = {
        "metric": comparison.metric,
        "rows": comparison.rows,
        "pairs": comparison.pairs,
        "summary": comparison.summary,
        "results": [asdict(result) for result in comparison.results],
        "lift": asdict(comparison.lift) if comparison.lift else None,
        "machine": inputs.description if inputs else "",
        "coverage": float(answers.notna().to_numpy().mean()) if answers.size else 0.0,
        "model_labelled": any(question.is_model_labelled for question in asked),
        "note": note,
        "weak_spots": _weak_spots(problem, comparison.predictions, described),
        "basis": basis,
        "features": features,
        "made_at": timezone.now().isoformat(timespec="seconds"),
    }
    with run.fenced():
        Study.objects.filter(pk=study.pk).update(report=report)


def _await_tallies(run: Run, study_id: int) -> None:
    run.progress(0.05, "Counting the answers")
    tallies = Job.objects.filter(kind=TALLY.name, args__study_id=study_id)
    waiting = tallies.filter(status__in=Job.UNFINISHED).values_list("pk", flat=True)
    finish(Job.objects.filter(pk__in=list(waiting)))


def _train(run: Run, count: Count, inputs: Inputs) -> None:
    """It learns from people's answers alone: not from the target, nor from its own guesses."""
    question, answers = count.question, answers_by_row(count)
    given = answers["answer"].mask(answers["source"] == MODELLED).iloc[inputs.rows]
    typical = np.isin(inputs.rows, typical_rows(count))
    stand_in = learn_answers(inputs.items, given, list(question.values), typical=typical)
    file = ""
    if stand_in.quality.usable:
        chances = stand_in.chances.reindex(answers.index)
        file = save_frame(f"{question.study.project.folder}/stand-ins", chances)
    quality = asdict(stand_in.quality)
    unasked = answers["source"].isin(["", MODELLED])
    unasked &= ~unasked.index.isin(count.table["row"][count.table["model_answer"] != ""])
    quality["unlabelled"] = int(unasked.iloc[inputs.rows].sum())
    with run.fenced():
        Question.objects.filter(pk=question.pk).update(stand_in=quality, stand_in_file=file)


def _guesses(study: Study, problem: Problem) -> list[Guess]:
    """Not those of a focused round: its pairs were picked for being hard for the model."""
    reasons = Reason.objects.filter(
        round__study=study, round__focus="", participant__excluded=False
    )
    position = pd.Series(np.arange(len(problem.rows)), problem.rows)
    return [
        Guess(int(position[r.chosen_row]), int(position[r.other_row]), r.correct, r.participant_id)
        for r in reasons
    ]


def _weak_spots(
    problem: Problem, predictions: Floats, columns: pd.DataFrame
) -> list[dict[str, Any]]:
    count = min(max(round(WORST_SHARE * len(problem.tested)), 20), MOST_FOCUS_ROWS)
    worst = worst_errors(problem, predictions, count=count)
    spots = [(f"The model's {len(worst)} worst errors", worst, None)] + [
        (region.description, region.rows, region.error / region.overall_error)
        for region in weak_regions(problem, predictions, columns)[:MOST_REGIONS]
    ]
    rng = np.random.default_rng(0)
    return [
        {
            "focus": focus,
            "size": len(positions),
            "error_ratio": ratio,
            "rows": rng.permutation(problem.rows[positions])[:MOST_FOCUS_ROWS].tolist(),
        }
        for focus, positions, ratio in spots
        if len(positions) >= 2
    ]

"""From source to verdict: run the checks, ask the judge and write down what it says."""

from collections.abc import Collection, Iterable
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

import pandas as pd

from flockstep_features import judging, sandbox
from flockstep_features.changes import announce, log, set_status
from flockstep_features.checks.run import Checked, check_feature
from flockstep_features.history.aggregates import Aggregates
from flockstep_features.models import MAX_NAME_LENGTH, Feature, Status
from flockstep_features.store import load_values, save_values
from flockstep_features.values import FeatureValues
from flockstep_features.versions import link_to_previous
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Column, Project
from flockstep_platform.projects.store import development_rows, load_problem, profile_of
from flockstep_platform.tables.kinds import kind_of
from flockstep_platform.tables.schema import Use
from flockstep_platform.tables.wording import shorten, spell

PREVIEW_ROWS = 8
PREVIEW_INPUTS = 4
PREVIEW_OUTPUTS = 8


@dataclass(frozen=True)
class Verdict:
    """The fields of a feature that a verdict sets."""

    status: Status
    message: str
    next_step: str
    line: int | None = None
    gain: float | None = None
    gain_error: float | None = None
    flags: list[str] = field(default_factory=list)
    twin_id: int | None = None
    judged_against: int | None = None


def warm_up() -> None:
    """Pay for the fork server and for LightGBM's import before anyone waits for a verdict."""
    sandbox.warm_up()
    import_module("flockstep_features.reference.model")


def judge_feature(run: Run, *, feature_id: int) -> None:
    """The job that follows a submission, or new values in a column that the feature reads."""
    feature = Feature.objects.select_related("project", "column").get(pk=feature_id)
    project = feature.project
    computed: dict[str, Any] = {}
    new_columns: list[Column] = []
    if feature.column is not None:
        values: FeatureValues | None = load_values(project, feature)
    else:
        run.progress(0.1, "Running the checks")
        aggregates = Aggregates(project)
        checked = check_source(project, feature.source, aggregates)
        values, computed = checked.values, _what_it_is(checked, feature.name)
        if values is None:
            with run.fenced():
                _record(feature, computed, _refusal(checked))
                run.done()
            return
        computed |= stored_output(project, values)
        unknown = set(checked.inputs) - set(project.columns.values_list("name", flat=True))
        new_columns = [aggregates.stage(name) for name in checked.inputs if name in unknown]
    assert values is not None
    if not _is_settled(feature):
        run.progress(0.5, "Measuring its gain")
    inputs = computed.get("inputs", feature.inputs)
    name = computed.get("name", feature.name)

    # The judge works outside any transaction. Its verdict counts only if the accepted set is
    # still the one that it saw, so two submissions can't be accepted for the same information.
    while True:
        judgement = None
        if not _is_settled(feature):
            judgement = judging.judge(
                project=project, values=values, inputs=inputs, name=name, feature=feature
            )
        with run.fenced():
            revision = Project.objects.get(pk=project.pk).revision
            if judgement is None or judgement.revision == revision:
                # Another feature may have brought the same aggregate meanwhile.
                Column.objects.bulk_create(new_columns, ignore_conflicts=True)
                _record(feature, computed, _verdict(judgement) if judgement else None)
                run.done()
                return


def dry_run(project: Project, source: str, name: str = "") -> dict[str, Any]:
    """What submitting would say, and a look at the output. Nothing is recorded."""
    aggregates = Aggregates(project)
    checked = check_source(project, source, aggregates)
    report = _what_it_is(checked, name)
    if checked.values is None:
        return report | vars(_refusal(checked))
    judgement = judging.judge(
        project=project, values=checked.values, inputs=checked.inputs, name=report["name"]
    )
    inputs = development_rows(project, project.columns.filter(name__in=checked.inputs))
    inputs = inputs.join(
        aggregates.development_rows([n for n in checked.inputs if n not in inputs])
    )
    return (
        report
        | vars(_verdict(judgement))
        | {
            "input": _first_rows(inputs, PREVIEW_INPUTS),
            "output": _first_rows(checked.values.frames[0], PREVIEW_OUTPUTS),
            "profile": _profile(project, checked.values),
        }
    )


def run_dry(run: Run, *, source: str) -> dict[str, Any]:
    assert run.job.project is not None
    run.progress(0.3, "Running it")
    return dry_run(run.job.project, source)


def flag_leaky_baseline(run: Run) -> None:
    assert run.job.project is not None
    concerns = judging.flag_baseline(run.job.project)
    with run.fenced():
        for feature in Feature.objects.filter(pk__in=concerns, reviewed=False).accepted():
            feature.leak_concern = concerns[feature.pk]
            feature.flags = sorted({*feature.flags, "leak"})
            feature.save(update_fields=["leak_concern", "flags"])
            log(feature, "suspected a leak in", reason=feature.leak_concern)
        run.done()


def check_source(
    project: Project,
    source: str,
    aggregates: Aggregates | None = None,
    *,
    columns: Iterable[Column] | None = None,
    allowed: Collection[str] = (),
) -> Checked:
    """`columns` stand in for the saved ones. Those named in `allowed` can be read in any case."""
    columns = list(project.columns.all() if columns is None else columns)
    readable = {column for column in columns if column.is_readable or column.name in allowed}
    return check_feature(
        source,
        table=development_rows(project, [column for column in columns if column in readable]),
        problem=load_problem(project),
        forbidden={
            column.name: "the target" if column.use == Use.TARGET else "marked as unavailable"
            for column in columns
            if column not in readable
        },
        aggregates=aggregates,
    )


def stored_output(project: Project, values: FeatureValues) -> dict[str, Any]:
    """Save the values, and give the fields of a feature that stand for them."""
    return {"values_files": save_values(project, values), "profile": _profile(project, values)}


def _is_settled(feature: Feature) -> bool:
    return feature.status == Status.ACCEPTED or feature.reviewed


def _what_it_is(checked: Checked, given_name: str) -> dict[str, Any]:
    from_inputs = f"From {', '.join(checked.inputs)}" if checked.inputs else "Untitled"
    return {
        "name": shorten(checked.name or given_name or from_inputs, MAX_NAME_LENGTH),
        "description": checked.description,
        "inputs": list(checked.inputs),
        "printed": checked.printed,
    }


def _refusal(checked: Checked) -> Verdict:
    failure = checked.failure
    assert failure is not None
    return Verdict(Status.INVALID, failure.message, failure.advice, line=failure.line)


def _verdict(judgement: judging.Judgement) -> Verdict:
    return Verdict(
        Status(judgement.status),
        judgement.message,
        judgement.next_step,
        gain=judgement.gain,
        gain_error=judgement.gain_error,
        flags=list(judgement.flags),
        twin_id=judgement.twin_id,
        judged_against=judgement.revision,
    )


def _record(feature: Feature, computed: dict[str, Any], verdict: Verdict | None) -> None:
    """Write the outcome against the feature as it is now: a reviewer may have been quicker."""
    feature.refresh_from_db()
    vars(feature).update(computed)
    if verdict is None or _is_settled(feature):
        feature.save()
        if verdict is not None and verdict.status == Status.INVALID:
            log(feature, "kept the earlier values of", reason=verdict.message)
        elif computed:
            announce(feature.project, accepted_set_changed=feature.status == Status.ACCEPTED)
        return
    withdrawn = feature.project.columns.filter(name__in=feature.inputs, use=Use.UNAVAILABLE).first()
    if withdrawn and verdict.status != Status.INVALID:
        message = f"It reads “{withdrawn}”, which has just been marked as unavailable."
        verdict = Verdict(Status.INVALID, message, "Build it from other columns.")
    if feature.status == Status.PENDING:
        link_to_previous(feature)
    vars(feature).update(vars(replace(verdict, status=Status(feature.status))))
    action = "found a fault in" if verdict.status == Status.INVALID else ""
    set_status(feature, verdict.status, reason=verdict.message, action=action)


def _profile(project: Project, values: FeatureValues) -> dict[str, Any]:
    first = values.out_of_fold(load_problem(project)).iloc[:, 0]
    return profile_of(project, first, kind_of(first))


def _first_rows(frame: pd.DataFrame, most_columns: int) -> dict[str, Any]:
    shown = frame.iloc[:PREVIEW_ROWS, :most_columns]
    return {
        "columns": [str(name) for name in shown.columns],
        "rows": [[_cell(value) for value in row] for row in shown.itertuples(index=False)],
        "more_columns": frame.shape[1] - shown.shape[1],
    }


def _cell(value: Any) -> str:
    if pd.isna(value):
        return "missing"
    return f"{value:.6g}" if isinstance(value, float) and value % 1 else shorten(spell(value), 60)

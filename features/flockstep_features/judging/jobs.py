"""The jobs that give verdicts: run the checks, ask the judge and write down what it says."""

from dataclasses import replace
from importlib import import_module
from typing import Any

from flockstep.model.values import FeatureValues
from flockstep.tables.schema import Use
from flockstep_features import sandbox
from flockstep_features.judging import verdicts
from flockstep_features.judging.computing import check_source, declared_fields, stored_output
from flockstep_features.judging.verdicts import Verdict
from flockstep_features.models import Feature, Status
from flockstep_features.related_tables.aggregates import Aggregates
from flockstep_features.stored.changes import announce, log, set_status
from flockstep_features.stored.values import load_values
from flockstep_features.stored.versions import link_to_previous
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Column, Project


def warm_up() -> None:
    """Pay for the fork server and for LightGBM's import before anyone waits for a verdict."""
    sandbox.warm_up()
    import_module("flockstep.model.quick")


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
        values, computed = checked.values, declared_fields(checked, feature.name)
        if values is None:
            with run.fenced():
                _record(feature, computed, verdicts.refusal(checked))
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
        verdict = None
        if not _is_settled(feature):
            verdict = verdicts.judge(
                project=project, values=values, inputs=inputs, name=name, feature=feature
            )
        with run.fenced():
            revision = Project.objects.get(pk=project.pk).revision
            if verdict is None or verdict.judged_against == revision:
                # Another feature may have brought the same aggregate meanwhile.
                Column.objects.bulk_create(new_columns, ignore_conflicts=True)
                _record(feature, computed, verdict)
                run.done()
                return


def flag_leaky_baseline(run: Run) -> None:
    assert run.job.project is not None
    concerns = verdicts.flag_baseline(run.job.project)
    notes = verdicts.leak_notes(run.job.project)
    with run.fenced():
        for feature in Feature.objects.filter(pk__in=concerns, reviewed=False).accepted():
            feature.leak_concern = concerns[feature.pk]
            feature.flags = sorted({*feature.flags, "leak"})
            feature.save(update_fields=["leak_concern", "flags"])
            log(feature, "suspected a leak in", reason=feature.leak_concern)
        run.done({"notes": notes})


def _is_settled(feature: Feature) -> bool:
    return feature.status == Status.ACCEPTED or feature.reviewed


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
        link_to_previous(feature, is_valid=verdict.status != Status.INVALID)
    vars(feature).update(vars(replace(verdict, status=Status(feature.status))))
    action = "found a fault in" if verdict.status == Status.INVALID else ""
    set_status(feature, verdict.status, reason=verdict.message, action=action)

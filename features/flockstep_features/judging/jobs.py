"""The jobs that give verdicts: run the checks, ask the judge and write down what it says."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from importlib import import_module
from typing import Any

from flockstep.model.values import FeatureValues
from flockstep.tables.schema import Use
from flockstep_features import sandbox
from flockstep_features.judging import verdicts
from flockstep_features.judging.budgets import budget_of, save_budget
from flockstep_features.judging.computing import check_source, declared_fields, stored_output
from flockstep_features.judging.verdicts import Verdict
from flockstep_features.models import Feature, Status
from flockstep_features.related_tables.aggregates import Aggregates
from flockstep_features.stored.changes import announce, log, propose_prunings, set_status
from flockstep_features.stored.values import load_values
from flockstep_features.stored.versions import link_to_previous
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Column, Project


def warm_up() -> None:
    """Start the fork server and import LightGBM, before anyone waits for a verdict."""
    sandbox.warm_up()
    import_module("flockstep.model.quick")


@dataclass
class _Entry:
    """A feature on its way to a verdict. `computed` has the fields that its checks gave."""

    feature: Feature
    values: FeatureValues | None
    computed: dict[str, Any] = field(default_factory=dict)
    new_columns: list[Column] = field(default_factory=list)
    refusal: Verdict | None = None


def judge_feature(
    run: Run, *, feature_id: int, others: Sequence[int] = (), confirm: bool = False
) -> None:
    """The job that follows a submission, or new values in a column that the feature reads.

    `others` are the rest of its batch. `confirm` judges again a question that was accepted on
    partial answers.
    """
    project = run.job.project
    assert project is not None
    features = project.features.filter(pk__in=[feature_id, *others]).order_by("pk")
    features = features.filter(status=Status.PENDING) if others else features
    entries: list[_Entry] = []
    for feature in features.select_related("column"):
        if feature.column is None:
            run.progress(0.1 + 0.4 * len(entries) / (1 + len(others)), "Running the checks")
        entries.append(_checked(project, feature))

    # The judge works outside any transaction. Its verdicts count only if the accepted set is
    # still the one that it saw, so two submissions can't be accepted for the same information.
    while True:
        unsettled = [e for e in entries if not _is_settled(e.feature, confirm)]
        batch = [(e.feature, e.values) for e in unsettled if e.values]
        given: dict[Feature, Verdict] = {}
        if batch:
            run.progress(0.5, "Measuring their gain" if others else "Measuring its gain")
            first = batch[0][0]
            budget = budget_of(first)
            found, spent = verdicts.judge(
                project=project, batch=batch, budget=budget, confirm=confirm
            )
            given = dict(zip((feature for feature, _ in batch), found, strict=True))
        with run.fenced():
            if batch:
                revision = Project.objects.get(pk=project.pk).revision
                if found[0].judged_against != revision or budget_of(first) != budget:
                    continue
                # New values, such as more of a crowd's answers, cost their author no budget.
                is_try = first.status == Status.PENDING or spent.left > budget.left
                save_budget(first, spent if is_try and not confirm else budget)
            for entry in entries:
                # Another feature may have brought the same aggregate meanwhile.
                Column.objects.bulk_create(entry.new_columns, ignore_conflicts=True)
                verdict = entry.refusal or given.get(entry.feature)
                _record(entry.feature, entry.computed, verdict, confirm)
            # Those declined were compared with their batch's accepted features too.
            declined = project.features.filter(pk__in=[f.pk for f in given], status=Status.DECLINED)
            declined.update(judged_against=Project.objects.get(pk=project.pk).revision)
            run.done()
            return


def _checked(project: Project, feature: Feature) -> _Entry:
    if feature.column is not None:
        return _Entry(feature, load_values(project, feature))
    aggregates = Aggregates(project)
    checked = check_source(project, feature.source, aggregates)
    computed = declared_fields(checked, feature.name)
    if checked.values is None:
        return _Entry(feature, None, computed, refusal=verdicts.refusal(checked))
    computed |= stored_output(project, checked.values)
    vars(feature).update(computed)
    unknown = set(checked.inputs) - set(project.columns.values_list("name", flat=True))
    new_columns = [aggregates.stage(name) for name in checked.inputs if name in unknown]
    return _Entry(feature, checked.values, computed, new_columns)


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


def _is_settled(feature: Feature, confirm: bool) -> bool:
    return (feature.status == Status.ACCEPTED and not confirm) or feature.reviewed


def _record(
    feature: Feature, computed: dict[str, Any], verdict: Verdict | None, confirm: bool
) -> None:
    """Save the outcome, unless a reviewer has decided on the feature in the meantime."""
    was_partial = feature.partial
    feature.refresh_from_db()
    if was_partial and not feature.partial:
        return  # the complete answers have come meanwhile, with a job of their own
    vars(feature).update(computed)
    if verdict is None or _is_settled(feature, confirm):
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
    if feature.status == verdict.status == Status.ACCEPTED:
        verdict = replace(verdict, flags=feature.flags)
    elif feature.status == Status.ACCEPTED:  # the proposed prunings assumed that it stays
        propose_prunings(project=feature.project, reasons={})
    vars(feature).update(vars(replace(verdict, status=Status(feature.status))))
    action = "found a fault in" if verdict.status == Status.INVALID else ""
    set_status(feature, verdict.status, reason=verdict.message, action=action)

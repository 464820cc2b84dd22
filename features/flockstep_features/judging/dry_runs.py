"""Trying a feature: the verdict that it would get, and a look at its output."""

from collections.abc import Sequence
from typing import Any

from flockstep.checks.reports import preview
from flockstep.model.values import FeatureValues
from flockstep_features.judging import verdicts
from flockstep_features.judging.budgets import budget_of, save_budget
from flockstep_features.judging.computing import check_source, declared_fields, output_profile
from flockstep_features.models import Feature
from flockstep_features.related_tables.aggregates import Aggregates
from flockstep_platform.db.locks import writing
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Project, User
from flockstep_platform.projects.store import development_rows


def dry_run(project: Project, source: str, author: User | None = None) -> dict[str, Any]:
    return try_batch(project, [Feature(project=project, source=source, author=author)])[0]


def try_batch(project: Project, batch: Sequence[Feature]) -> list[dict[str, Any]]:
    """What submitting these unsaved features would say, and a look at each one's output.

    Nothing is recorded but the charge to their author's error budget.
    """
    aggregates = Aggregates(project)
    reports, valid = [], []
    for number, feature in enumerate(batch, start=1):
        checked = check_source(project, feature.source, aggregates)
        reports.append(report := declared_fields(checked, feature.name))
        if checked.values is None:
            report |= vars(verdicts.refusal(checked))
            continue
        vars(feature).update(report, id=-number)
        valid.append((feature, checked.values))
        inputs = development_rows(project, project.columns.filter(name__in=checked.inputs))
        inputs = inputs.join(
            aggregates.development_rows([n for n in checked.inputs if n not in inputs])
        )
        report |= preview(inputs, checked.values.frames[0])
        report["profile"] = output_profile(project, checked.values)
    for (feature, _), verdict in zip(valid, _charged(project, valid), strict=True):
        reports[-feature.pk - 1] |= vars(verdict)
    return reports


def run_dry(run: Run, *, source: str) -> dict[str, Any]:
    assert run.job.project is not None
    run.progress(0.3, "Running it")
    return dry_run(run.job.project, source, run.job.user)


def _charged(
    project: Project, batch: Sequence[tuple[Feature, FeatureValues]]
) -> list[verdicts.Verdict]:
    """Judge, and charge the budget. If another try has changed it meanwhile, judge again."""
    while batch:
        first = batch[0][0]
        budget = budget_of(first)
        found, spent = verdicts.judge(project=project, batch=batch, budget=budget, dry_run=True)
        with writing(project.pk):
            if budget_of(first) == budget:
                save_budget(first, spent)
                return found
    return []

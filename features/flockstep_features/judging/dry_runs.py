"""Trying a feature: the verdict that it would get, and a look at its output."""

from typing import Any

import pandas as pd

from flockstep.tables.wording import shorten, spell
from flockstep_features.judging import verdicts
from flockstep_features.judging.computing import check_source, declared_fields, output_profile
from flockstep_features.related_tables.aggregates import Aggregates
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Project
from flockstep_platform.projects.store import development_rows

PREVIEW_ROWS = 8
PREVIEW_INPUTS = 4
PREVIEW_OUTPUTS = 8


def dry_run(project: Project, source: str, name: str = "") -> dict[str, Any]:
    """What submitting would say, and a look at the output. Nothing is recorded."""
    aggregates = Aggregates(project)
    checked = check_source(project, source, aggregates)
    report = declared_fields(checked, name)
    if checked.values is None:
        return report | vars(verdicts.refusal(checked))
    verdict = verdicts.judge(
        project=project, values=checked.values, inputs=checked.inputs, name=report["name"]
    )
    inputs = development_rows(project, project.columns.filter(name__in=checked.inputs))
    inputs = inputs.join(
        aggregates.development_rows([n for n in checked.inputs if n not in inputs])
    )
    return (
        report
        | vars(verdict)
        | {
            "input": _first_rows(inputs, PREVIEW_INPUTS),
            "output": _first_rows(checked.values.frames[0], PREVIEW_OUTPUTS),
            "profile": output_profile(project, checked.values),
        }
    )


def run_dry(run: Run, *, source: str) -> dict[str, Any]:
    assert run.job.project is not None
    run.progress(0.3, "Running it")
    return dry_run(run.job.project, source)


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

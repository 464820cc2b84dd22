"""From submission to a recorded verdict on a warm worker, beside a five-fold refit."""

import statistics
import tempfile
import time
from pathlib import Path

from django.conf import settings

from flockstep.model.quick import fit_reference
from flockstep.tables.schema import Setup
from flockstep_features.judging import jobs
from flockstep_features.judging.dry_runs import try_batch
from flockstep_features.models import Feature, Status
from flockstep_features.stored.fits import store_scores
from flockstep_features.stored.values import load_accepted, load_values
from flockstep_features.submitting.submissions import submit_source
from flockstep_platform import home
from flockstep_platform.jobs.runner import finish
from flockstep_platform.models import Job, Project
from flockstep_platform.projects.creation import create_project
from flockstep_platform.projects.store import load_problem
from tests.support.made_up import Table

USEFUL = ["x1", "x2", "x3", "x4"]
SUBMITTED, TRIED = ["x46", "x47", "x48", "x49"], ["x50", "x51", "x52", "x53"]  # all useless
WARM_UP = "x54"
WIDTH = 55
HEADER = ("Five-fold refit", "Accepted, median", "Declined, mean", "Declined dry run, mean")


def time_to_verdict(table: Table) -> list[str]:
    """Each submission is a source file: saved, run confined, checked, judged and recorded.

    Each has a new author, whose error budget is full. The wait in the queue is left out.
    """
    home.migrate(settings.HOME)
    jobs.warm_up()
    title = f"{table.name}, {len(table.y):,} rows"
    baseline = tuple(table.columns.columns.drop([*USEFUL, *SUBMITTED, *TRIED, WARM_UP]))
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        table.columns.assign(y=table.y).to_csv(path, index=False)
        setup = Setup("y", baseline=baseline, task=table.task)
        project = create_project(name=title, path=path, setup=setup, owner=None)
    refits = [_refit(project)]
    _submit(project, WARM_UP)
    tried = statistics.mean(_try(project, name) for name in TRIED)
    outcomes = []
    for name in SUBMITTED + USEFUL:
        outcomes.append(_submit(project, name))
        if outcomes[-1][0] == Status.ACCEPTED:
            refits.append(_refit(project))
    refit = statistics.median(refits)
    accepted = statistics.median(took for status, took in outcomes if status == Status.ACCEPTED)
    declined = statistics.mean(took for status, took in outcomes if status == Status.DECLINED)
    return [
        title,
        f"{refit:.2f} s",
        *(f"{took:.2f} s ({took / refit:.2f} refits)" for took in (accepted, declined, tried)),
    ]


def _refit(project: Project) -> float:
    """Time a fit of the accepted set, and store its scores, as the leaderboard's job does."""
    accepted = load_accepted(project)[1]
    values = [load_values(project, feature) for feature in accepted]
    start = time.perf_counter()
    scores = fit_reference(load_problem(project), values).scores
    took = time.perf_counter() - start
    store_scores(project, accepted, scores)
    return took


def _source(column: str) -> str:
    return f"from flockstep import Feature\nfeature = Feature({column!r}, lambda x: x.copy())\n"


def _try(project: Project, column: str) -> float:
    """What the job behind `try_feature` does."""
    start = time.perf_counter()
    try_batch(project, [Feature(project=project, source=_source(column), credit=column)])
    return time.perf_counter() - start


def _submit(project: Project, column: str) -> tuple[str, float]:
    start = time.perf_counter()
    feature = submit_source(project=project, source=_source(column), name=column, credit=column)
    finish(Job.objects.filter(pk=feature.job_id))
    took = time.perf_counter() - start
    feature.refresh_from_db()
    if feature.status not in (Status.ACCEPTED, Status.DECLINED):
        raise RuntimeError(f"{column} is {feature.status}: {feature.message}")
    return feature.status, took

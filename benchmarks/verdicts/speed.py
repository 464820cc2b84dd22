"""From submission to a recorded verdict on a warm worker, beside a five-fold refit."""

import statistics
import tempfile
import time
from pathlib import Path

from django.conf import settings

from flockstep.model.quick import fit_reference
from flockstep.tables.schema import Setup
from flockstep_features.judging import jobs
from flockstep_features.models import Status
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
USELESS = ["x50", "x51", "x52"]
WIDTH = 55


def time_to_verdict(table: Table) -> list[str]:
    """Each submission is a source file: saved, run confined, checked, judged and recorded.

    The wait in the queue is left out.
    """
    home.migrate(settings.HOME)
    jobs.warm_up()
    baseline = tuple(name for name in table.columns if name not in USEFUL + USELESS)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        table.columns.assign(y=table.y).to_csv(path, index=False)
        setup = Setup("y", baseline=baseline, task=table.task)
        project = create_project(name=table.name, path=path, setup=setup, owner=None)
    refits = [_refit(project)]
    _submit(project, USELESS[0])  # warms the worker
    outcomes = []
    for name in USEFUL + USELESS[1:]:
        outcomes.append(_submit(project, name))
        if outcomes[-1][0] == Status.ACCEPTED:
            refits.append(_refit(project))
    refit = statistics.median(refits)
    accepted = statistics.median(took for status, took in outcomes if status == Status.ACCEPTED)
    declined = statistics.mean(took for status, took in outcomes if status == Status.DECLINED)
    return [
        f"{table.name}, {len(table.y):,} rows",
        f"{refit:.2f} s",
        f"{accepted:.2f} s ({accepted / refit:.2f} refits)",
        f"{declined:.2f} s ({declined / refit:.2f} refits)",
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


def _submit(project: Project, column: str) -> tuple[str, float]:
    source = f"from flockstep import Feature\nfeature = Feature({column!r}, lambda x: x.copy())\n"
    start = time.perf_counter()
    feature = submit_source(project=project, source=source, name=column)
    finish(Job.objects.filter(pk=feature.job_id))
    took = time.perf_counter() - start
    feature.refresh_from_db()
    if feature.status not in (Status.ACCEPTED, Status.DECLINED):
        raise RuntimeError(f"{column} is {feature.status}: {feature.message}")
    return feature.status, took

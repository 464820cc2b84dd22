"""Processor time of the work that grows with a project. The tables come from a fixed seed.

python -m benchmarks.busy_project [home declines columns export tally] [--rows 3000]
"""

import argparse
import subprocess
import sys
import time

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow.csv import write_csv

from benchmarks.timing import print_table
from benchmarks.wide_projects import temporary_site

NEW_HOME = """
import os, tempfile, time, django
with tempfile.TemporaryDirectory() as folder:
    os.environ["FLOCKSTEP_HOME"] = folder
    django.setup()
    from django.conf import settings
    from django.core.management import call_command
    from flockstep_platform import home
    start = time.process_time()
    {}
    print(time.process_time() - start)
"""


def cost(work, *arguments):
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def numbers(n_rows, n_columns):
    """Only the first ten columns bear on the target."""
    rng = np.random.default_rng(0)
    table = pd.DataFrame(rng.normal(size=(n_rows, n_columns))).add_prefix("x")
    return table.assign(target=table.iloc[:, :10].sum(axis=1) + rng.normal(size=n_rows))


def project_of(site, table, **setup):
    from flockstep.tables.schema import Setup
    from flockstep_platform.projects.creation import create_project

    name = f"table-{time.monotonic_ns()}"
    table.to_parquet(path := site.home / f"{name}.parquet")
    return create_project(name=name, path=path, setup=Setup("target", **setup), owner=site.owner)


def run(project, kind):
    from flockstep_platform.jobs.runner import finish

    finish(project.jobs.filter(kind=kind))
    assert not project.jobs.filter(status="failed").exists()


def offer(project, name):
    from flockstep_features.models import Origin
    from flockstep_features.submitting.submissions import submit_column

    submit_column(column=project.columns.get(name=name), origin=Origin.COLUMN, credit=name)


def home(site, n_rows):
    ways = {"": "home.migrate(settings.HOME)", ", by its migrations": "call_command('migrate')"}
    for way, code in ways.items():
        printed = subprocess.check_output([sys.executable, "-c", NEW_HOME.format(code)])
        yield f"A new database{way}", float(printed.split()[-1])


def declines(site, n_rows):
    """To save time the declines are not judged, and they share one feature's earlier scores."""
    from flockstep_explain.models import Score

    for count in (10, 300):
        baseline = tuple(f"x{n}" for n in range(2, 10))
        project = project_of(site, numbers(n_rows, 10 + count), baseline=baseline)
        offer(project, "x0")
        for kind in ("judge", "score-features"):
            run(project, kind)
        score = Score.objects.filter(feature__project=project).first()
        for n in range(10, 10 + count):
            offer(project, f"x{n}")
        project.jobs.filter(status="queued").delete()
        declined = project.features.exclude(status="accepted")
        declined.update(status="declined", pooled=True)
        for feature in declined.all():
            score.pk, score.feature, score.values_key = None, feature, feature.values_key
            score.save()
        offer(project, "x1")
        spent = cost(run, project, "judge") + cost(run, project, "score-features")
        assert project.features.get(name="x1").status == "accepted"
        yield f"An acceptance after {count} declines, until scored", spent
        yield "Then the second look, in spare time", cost(run, project, "second-look")


def columns(site, n_rows):
    run(project_of(site, numbers(n_rows, 12)), "score-features")  # loads the kernels
    for count in (200, 2000):
        project = project_of(site, numbers(n_rows, count))
        yield f"Scoring {count:,} columns", cost(run, project, "score-features")


def export(site, n_rows):
    from flockstep_platform.web.downloads import csv_response

    table = numbers(300_000, 28).assign(text=lambda t: "note " + t.index.astype(str))
    mixed = table.iloc[:, :10].assign(
        **{f"yes{i}": table.iloc[:, i] > table.iloc[0, i] for i in range(7)},
        **{f"kind{i}": pd.Categorical(np.where(table.index % (i + 2), "a", "b")) for i in range(7)},
        **{f"day{i}": pd.to_datetime(table.index * (i + 1), unit="s") for i in range(6)},
    )
    for kind, one in (("numbers", table), ("mixed columns", mixed)):
        yield (
            f"CSV of 300,000 rows by 30 {kind}",
            cost(lambda t: csv_response("t.csv", t).getvalue(), one),
        )
        yield (
            "The same by pyarrow's writer",
            cost(lambda t: write_csv(pa.table(t), pa.BufferOutputStream()), one),
        )


def tally(site, n_rows):
    """Ten questions about each row, with three votes each: 300,000 votes at 10,000 rows."""
    from rest_framework.test import APIClient

    from benchmarks.filling import add_votes
    from tests.crowd.cast import SHOWN, Running

    table = numbers(n_rows * 3 // 2, 3).set_axis([*SHOWN, "target"], axis=1)
    project, api = project_of(site, table, baseline=()), APIClient(SERVER_NAME="localhost")
    api.force_authenticate(site.owner)
    study = Running(api, project, columns=SHOWN, max_items=n_rows)
    for n in range(10):
        study.ask(f"Is it of kind {n}?")
    add_votes(study.key, 30 * n_rows)
    import flockstep_crowd.labelling.tally  # noqa: F401 (a worker has imported it already)

    for which in ("The first", "A later"):
        study.do("post", "tally/")
        yield f"{which} tally of {30 * n_rows:,} votes", cost(run, project, "tally")
    for name in ("labels", "answers"):
        path = f"{study.url}exports/{name}.csv"
        yield f"Their {name}.csv", cost(lambda path: api.get(path).getvalue(), path)
    study.do("post", "results/")
    run(project, "tally")
    yield "Their analysis", cost(run, project, "analyse-study")


def main():
    parts = {part.__name__: part for part in (home, declines, columns, export, tally)}
    parser = argparse.ArgumentParser(usage=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--rows", type=int, default=3000)
    options = parser.parse_args()
    with temporary_site() as site:
        rows = (row for name in options.parts for row in parts[name](site, options.rows))
        print_table(["Work", "Processor seconds"], ((work, f"{s:.2f}") for work, s in rows))


if __name__ == "__main__":
    main()

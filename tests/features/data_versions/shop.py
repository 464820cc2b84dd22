"""A made-up shop: customers at a cutoff, and their purchases before and after it."""

import numpy as np
import pandas as pd

from flockstep.tables.schema import ReadOptions
from flockstep_features.data_versions.services import (
    complete_link,
    start_adding_rows,
    start_relating,
)
from flockstep_platform.jobs.runner import run_job
from flockstep_platform.projects.uploads import stage_path

START = pd.Timestamp("2024-01-01")
LINK = {"key": "customer", "cutoff": "as_of", "event_time": "date"}


def shop(customers=300, cutoffs=1, seed=0):
    """`returns` says whether there is a purchase in the 60 days from `as_of`."""
    rng = np.random.default_rng(seed)
    names = np.array([f"{i:05}" for i in range(customers)])
    buyers = np.repeat(names, rng.poisson(rng.gamma(1, 6, customers)))
    purchases = pd.DataFrame(
        {
            "customer": buyers,
            "date": START + pd.to_timedelta(rng.integers(0, 500, len(buyers)), "D"),
            "price": rng.integers(1, 90, len(buyers)),
            "kind": rng.choice(["sale", "refund"], len(buyers)),
        }
    )
    days = rng.integers(200, 260, customers)[:, None] + 60 * np.arange(cutoffs)
    rows = pd.DataFrame(
        {"customer": np.repeat(names, cutoffs), "as_of": START + pd.to_timedelta(days.ravel(), "D")}
    )
    pairs = rows.reset_index().merge(purchases)
    soon = pairs[(pairs["date"] - pairs["as_of"]).dt.days.between(0, 59)]
    return rows.assign(returns=rows.index.isin(soon["index"]).astype(int)), purchases


def events_feature(input, transformer="None", code=""):
    return (
        f"from flockstep import Events, Feature\nevents = Events('purchases')\n{code}\n"
        f"feature = Feature({input}, {transformer}, name='F')\n"
    )


def relate(project, events, folder, **link):
    upload = _staged(events, folder)
    link = complete_link(project, "purchases", LINK | link)
    options = {"name": "purchases", "link": link, "exclude": [], "reading": ReadOptions()}
    return _ran(project, start_relating(project=project, upload=upload, **options))


def start_append(project, rows, folder):
    return start_adding_rows(project=project, upload=_staged(rows, folder), reading=ReadOptions())


def append(project, rows, folder):
    return _ran(project, start_append(project, rows, folder))


def _staged(data, folder):
    if isinstance(data, pd.DataFrame):
        data.to_csv(folder / "more.csv", index=False)
        data = folder / "more.csv"
    return stage_path(data)


def _ran(project, job):
    """Why the job failed; empty if it didn't."""
    assert run_job(job.pk)
    job.refresh_from_db()
    project.refresh_from_db()
    return job.message

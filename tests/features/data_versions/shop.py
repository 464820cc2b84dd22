"""A made-up shop: customers at a cutoff, and their purchases before and after it."""

import numpy as np
import pandas as pd
from django.core.management import call_command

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


def orders(n=300, seed=0):
    """Orders, a catalogue that lacks one product, and the items of most orders."""
    rng = np.random.default_rng(seed)
    codes, prices = np.array([f"{i:03}" for i in range(1, 41)]), 10.0 + np.arange(40) * 7 % 40
    bought, sizes = rng.integers(0, 40, n), rng.poisson(2, n)
    cost = prices[bought] + 6 * sizes + rng.normal(0, 8, n)
    rows = pd.DataFrame({"order": np.arange(n), "product": codes[bought], "cost": cost.round(2)})
    products = pd.DataFrame({"product": codes, "price": prices, "aisle": list("abcd") * 10})
    items = pd.DataFrame({"of": np.repeat(rows["order"].to_numpy(), sizes)})
    items = items.assign(
        make=rng.choice(list("xyz"), len(items)), grams=rng.integers(1, 99, len(items))
    )
    return rows, products[:-1], items


def join(project, name, table, folder, *options):
    table.to_csv(folder / f"{name}.csv", index=False)
    call_command("relate", project.slug, str(folder / f"{name}.csv"), *options)
    project.refresh_from_db()

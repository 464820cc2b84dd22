"""Releases that read lookup tables and undated tables, and those of 0.2.0 that read events."""

from importlib import import_module
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest
from django.apps import apps
from django.db import connection

import flockstep
from flockstep.errors import FlockstepError, InputError
from flockstep.events import Aggregate
from flockstep.timelines import as_first_meant
from flockstep_features.stored.values import load_values
from flockstep_platform.management.base import find_project
from tests.explain.releases.tools import by_command, saved
from tests.features.data_versions.shop import events_feature, join, orders, relate, shop

JOINED = """from flockstep import Events, Feature, Lookup
items, products = Events("items"), Lookup("products")
read = [products.value("price"), items.count(), items.spread("grams"), items.commonest("make")]
feature = Feature(read, name="Joined")
"""
# As 0.2.0 made it: it kept no more than these, and named a list by its text.
OLD_EVENTS = """events = Events.__new__(Events)
events.__setstate__({"table": "purchases", "where": {"kind": ["sale", "refund"]}})"""


def test_a_release_joins_new_rows_as_the_project_did(make_project, accept, release_of, tmp_path):
    rows, products, items = orders()
    project = make_project(rows, target="cost", id="order", baseline=())
    join(project, "products", products, tmp_path, "--key=product")
    join(project, "items", items, tmp_path, "--key=order", "--event-key=of", "--undated")
    accept(project, JOINED)
    path = saved(release_of(project), tmp_path)

    new, _, items = orders(seed=1)
    related = {"products": products, "items": items}
    model = flockstep.load_release(path, related)
    np.testing.assert_array_equal(
        model.transform(new).iloc[:, 0], new.merge(products, "left")["price"]
    )
    assert model.score(new, new["cost"]) > 0.5
    assert model.predict(new[:1]) == model.predict(new)[:1]
    items.to_csv(tmp_path / "items.csv", index=False)
    options = [f"--related={name}={tmp_path / name}.csv" for name in related]
    np.testing.assert_allclose(by_command(path, new, *options)["prediction"], model.predict(new))

    nothing = flockstep.load_release(path, {name: table[:0] for name, table in related.items()})
    assert np.ptp(nothing.predict(new)) == 0
    clashing = pd.concat([products, products[:1].assign(price=0)])
    with pytest.raises(FlockstepError, match="different rows for 1 key, such as “001”"):
        flockstep.load_release(path, related | {"products": clashing}).predict(new)
    clashing.to_csv(tmp_path / "products.csv", index=False)
    with pytest.raises(InputError, match="different rows for 1 key"):
        by_command(path, new, *options)


def test_a_list_that_matched_nothing_still_does_in_its_release_but_not_in_the_project(
    make_project, accept, release_of, tmp_path
):
    rows, purchases = shop(100)
    project = make_project(rows, target="returns", baseline=())
    assert relate(project, purchases, tmp_path) == ""
    reading = "[events.count()]", "lambda t: t[events.count()]"
    feature = accept(project, events_feature(*reading, OLD_EVENTS))
    assert feature.inputs == ["purchases: count where kind is ['sale', 'refund']"]
    old = flockstep.load_release(saved(release_of(project), tmp_path), {"purchases": purchases})
    assert (old.transform(rows) == 0).all(axis=None)

    written = "events = Events('purchases', where={'kind': ['sale', 'refund']})"
    project.features.update(source=events_feature(*reading, written))
    migration = import_module("flockstep_platform.migrations.0006_rolling_holdout")
    migration.catch_up(apps, SimpleNamespace(connection=connection))
    project = find_project(project.slug)
    feature.refresh_from_db()
    counts = load_values(project, feature).frames[0].iloc[:, 0]
    new = flockstep.load_release(saved(release_of(project), tmp_path), {"purchases": purchases})
    assert counts.any() and new.transform(rows).iloc[:, 0].tolist() == counts.tolist()


def test_an_old_release_keeps_its_reading_of_yes_and_no():
    events = pd.DataFrame({"gift": [True], "size": [1]})
    asked = [("gift", "1"), ("gift", "True"), ("size", "True"), ("size", "1")]
    meant = [as_first_meant(Aggregate("t", "count", where=w), events).where[1] for w in asked]
    assert meant == ["False", "True", "nan", "1"]

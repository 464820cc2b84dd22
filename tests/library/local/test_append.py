"""New rows in a `Local` project. That a server agrees is tested in test_same_as_a_server.py."""

import pandas as pd
import pytest

from flockstep import Events, Feature, FlockstepError, Local
from flockstep.local import ledger, releasing
from tests.features.data_versions.shop import LINK, shop
from tests.support.tables import AREA, feature_source, houses

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

OLD, NEW = houses(150), houses(50, seed=1)
FRAGILE = feature_source("noise", "lambda s: 1 / (s - 9)", "Fragile")


def test_a_failure_or_an_interruption_changes_nothing(monkeypatch):
    project = Local(OLD, "price", baseline=["age", "district"])
    assert [project.submit(one).status for one in (AREA, FRAGILE)] == ["accepted", "declined"]
    project.decide("Fragile", "accept", "It is wanted.")
    rows, board = project.rows(), project.features()
    for bad, message in [
        (NEW.assign(noise=9), "the model needs “Fragile”.*infinite"),
        (NEW.drop(columns="age"), "lack 1 column"),
        (OLD, "nothing to add"),
    ]:
        with pytest.raises(FlockstepError, match=message):
            project.append(bad)

    def interrupted_at_the_last(source, check=ledger.check_feature, **details):
        if "Fragile" in source:
            raise KeyboardInterrupt
        return check(source, **details)

    with monkeypatch.context() as patch:
        patch.setattr(ledger, "check_feature", interrupted_at_the_last)
        with pytest.raises(KeyboardInterrupt):
            project.append(NEW)
    pd.testing.assert_frame_equal(project.rows(), rows)
    pd.testing.assert_frame_equal(project.features(), board)
    assert len(project.explanation().values) == 150

    project.decide("Fragile", "retire", "It divides by zero.")
    project.append(NEW.assign(noise=9))
    statuses = project.features().set_index("name")["status"]
    assert (statuses["Area"], statuses["Fragile"]) == ("accepted", "invalid")
    assert len(project.explanation().values) == 200
    assert project.submit(AREA.replace("Area", "Again")).status == "declined"


def test_a_declined_feature_is_scored_and_judged_again_on_the_new_rows():
    project = Local(OLD.assign(age=1), "price", baseline=[])
    age = feature_source("age", name="Age")
    assert project.submit(age).status == "declined"
    before = project.features()["mi"].item()
    project.append(houses(500, seed=1))
    assert project.features()["mi"].item() > before
    assert list(project.features()["status"]) == ["declined"]
    assert project.submit(age).status == "accepted"


def test_aggregates_follow_new_rows_and_newer_events():
    customers, orders = shop(200)
    count, early = Events("orders").count(), orders[orders["date"] < "2024-05-01"]
    project, whole = (Local(rows, "returns", baseline=[]) for rows in (customers[:150], customers))
    project.relate(early.assign(refund=1), name="orders", exclude=["refund"], **LINK)
    if project.submit(Feature(count, name="Orders")).status != "accepted":
        project.decide("Orders", "accept", "It is wanted.")
    with pytest.warns(UserWarning, match="before the cutoff of 50 new rows"):
        project.append(customers[150:])
    whole.relate(orders, name="orders", **LINK)
    project.relate(orders.assign(refund=1), name="orders")  # it keeps its options
    with pytest.raises(FlockstepError, match="refund"):
        project.rows(Events("orders").sum("refund"))
    assert list(project.explanation().data[:, 0]) == list(whole.rows(count)[count])


def test_openings_count_until_the_holdout_has_moved_past_their_rows(monkeypatch):
    table, openings = houses(1400).assign(day=range(1400)), []

    def assess(*models, opening, real=releasing.assess, **scores):
        openings.append(opening)
        return real(*models, opening=opening, **scores)

    monkeypatch.setattr(releasing, "assess", assess)
    project = Local(table[:1000], "price", time="day", baseline=["age"])
    project.release(quick=True)
    for more in (table[1000:1050], table[1050:]):
        project.append(more)
        project.release(quick=True)
    assert openings == [1, 2, 1] and list(project.rows()["day"]) == list(range(1120))

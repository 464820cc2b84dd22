"""What is built on a flagged column shares its fate."""

import pytest

from flockstep import Local
from tests.support.rides import FARE, rides
from tests.support.tables import feature_source

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def test_scout_builds_on_a_flagged_column_until_it_is_retired_as_a_leak():
    project = Local(rides(), "price")
    found = project.suggest(submit=True).query("status == 'accepted'")
    assert len(found) and found["source"].str.contains("distance").all()
    with pytest.warns(UserWarning, match="“distance” may leak"):
        project.release(quick=True)

    project.decide("distance", "retire", "Measured afterwards")
    assert list(project.features().query("status == 'accepted'")["name"]) == ["rate"]
    held = project.review().set_index("name").loc[found["name"]]
    assert held["message"].str.endswith("as a leak: Measured afterwards").all()
    assert not any("distance" in source for source in project.suggest()["source"])
    assert project.submit(feature_source("distance", "lambda d: d > 12")).status == "held"


def test_a_replacement_leaves_the_question_open():
    project = Local(rides(), "price")
    project.submit([FARE, feature_source("distance", "lambda d: d / 1.6", "Miles")])
    project.decide("Miles", "accept", "Ours", replaces="distance")
    assert set(project.review()["name"]) == {"Fare", "Miles"}
    with pytest.warns(UserWarning, match="“Fare” may leak"):
        project.release(quick=True)

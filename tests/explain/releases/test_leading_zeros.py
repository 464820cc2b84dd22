"""A spreadsheet drops the leading zeros of codes. They still mean what they did."""

import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command

import flockstep
from flockstep.zeros import spelled_as
from flockstep_features.related_tables.aggregates import Aggregates
from flockstep_platform.projects.store import load_table
from tests.explain.releases.tools import by_api, by_command, saved
from tests.support.tables import feature_source

COUNT = "purchases: count"


@pytest.mark.parametrize(
    ("known", "values", "expected"),
    [
        (
            ["007", "010", "000", "A1"],
            ["7", "010", "0", "11", "0A1"],
            ["007", "010", "000", "11", "0A1"],
        ),
        (["7", "10"], ["007", "10", "011"], ["7", "10", "011"]),
        (["7", "007", "08"], ["7", "07", "8"], ["7", "07", "8"]),
    ],
)
def test_codes_get_their_known_spelling_unless_zeros_tell_them_apart(known, values, expected):
    assert spelled_as(pd.Series(known), pd.Series(values)).tolist() == expected


def shoppers(ids):
    """`price` is the number of purchases, and 10 more in one postcode."""
    ids = np.array(ids)
    rng = np.random.default_rng(0)
    bought, postcode = rng.integers(1, 6, len(ids)), rng.choice(["02134", "90210"], len(ids))
    rows = pd.DataFrame({"who": ids, "cutoff": "2024-06-01", "postcode": postcode})
    events = pd.DataFrame({"who": ids.repeat(bought), "at": "2024-05-20"})
    return rows.assign(price=bought + 10 * (postcode == "02134") + 0.25), events


def in_excel(table):
    return table.astype({name: int for name in ("who", "postcode") if name in table})


@pytest.fixture
def shop(make_project, accept, tmp_path):
    def made(rows, events):
        project = make_project(rows, id="who", baseline=("postcode",), task="numeric")
        events.to_csv(file := tmp_path / "purchases.csv", index=False)
        link = ("--key", "who", "--cutoff", "cutoff", "--event-time", "at")
        call_command("relate", project.slug, str(file), *link)
        project.refresh_from_db()
        accept(project, feature_source(COUNT, name="Purchases"))
        return project

    return made


def test_keys_match_in_the_project_and_in_predictions(shop, release_of, api_of, owner, tmp_path):
    rows, events = shoppers([f"{7 * n:04}" for n in range(300)])
    project = shop(rows[50:], events)
    release = release_of(project)
    path, new, file = saved(release, tmp_path), rows[::10], tmp_path / "purchases.csv"
    expected = flockstep.load_release(path, {"purchases": events}).predict(new)
    assert expected == pytest.approx(new["price"], abs=0.2)
    for sent, past in ((new, in_excel(events)), (in_excel(new), events)):
        past.to_csv(file, index=False)
        printed = by_command(path, sent, "--related", f"purchases={file}")["prediction"]
        served = by_api(
            api_of(owner), release, sent, related={"purchases": past.to_dict("records")}
        )
        loaded = flockstep.load_release(path, {"purchases": past}).predict(sent)
        for found in (printed, [answer["prediction"] for answer in served], loaded):
            assert list(found) == pytest.approx(expected)

    in_excel(events).to_csv(file, index=False)
    link = ("--key", "who", "--cutoff", "cutoff", "--event-time", "at")
    call_command("relate", project.slug, str(file), *link)
    in_excel(rows).to_csv(file := tmp_path / "more.csv", index=False)
    call_command("append", project.slug, str(file))
    project.refresh_from_db()
    table = load_table(project)
    assert len(table) == 300 and set(table["postcode"]) == {"02134", "90210"}
    assert Aggregates(project).values(COUNT).tolist() == (table["price"] % 10 - 0.25).tolist()


def test_keys_that_zeros_tell_apart_stay_apart(shop, release_of, tmp_path, capsys):
    rows, events = shoppers([f"{zero}{n}" for n in range(1, 101) for zero in ("0", "")])
    path = saved(release_of(shop(rows, events)), tmp_path)
    model = flockstep.load_release(path, {"purchases": events})
    assert model.predict(rows[:10:2]) == pytest.approx(rows["price"][:10:2], abs=0.3)
    events.assign(who="nobody").to_csv(file := tmp_path / "purchases.csv", index=False)
    by_command(path, rows, "--related", f"purchases={file}")
    assert "No event in “purchases” has the “who” of any of these rows." in capsys.readouterr().err

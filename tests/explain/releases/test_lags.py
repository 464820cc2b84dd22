"""Which of the kept training rows a lag sees, whatever rows are sent together."""

import io
import zipfile

import numpy as np
import pandas as pd
import pytest
from django.urls import reverse

from flockstep import Feature, Local
from flockstep.release.earlier_rows import EARLIER_ROWS
from flockstep_features.review.decisions import set_availability
from tests.explain.releases.tools import address, by_api
from tests.support.tables import feature_source

RAIN = np.random.default_rng(0).uniform(0, 10, 400).round(2)
DAYS = pd.date_range("2020-01-01", periods=600).delete(slice(50, 250))  # one long closure
TABLE = pd.DataFrame({"day": DAYS, "rain": RAIN, "price": np.roll(RAIN, 1)})
YESTERDAY = feature_source("rain", "lambda x: x.shift(1)", "Yesterday")


@pytest.fixture(scope="module")
def model():
    project = Local(TABLE[:300], "price", time="day", baseline=[])
    project.submit(YESTERDAY)
    project.decide("Yesterday", "accept", "It is known by then.")
    with pytest.warns(UserWarning, match="send the rows that precede yours"):
        return project.release(quick=True)


def lags(model, rows):
    return model.transform(TABLE.iloc[rows]).iloc[:, 0]


def test_back_dated_rows_change_no_other_rows_lag(model):
    rng = np.random.default_rng(0)
    for new in range(5):
        rows = rng.permutation([*rng.choice(range(1, 300), 3, False), *range(300, 300 + new)])
        np.testing.assert_allclose(lags(model, rows), RAIN[rows - 1], 1e-6)


@pytest.mark.parametrize("back_dated", [[], [100]])
def test_late_rows_get_a_note_and_no_stale_lag_despite_a_closure(model, back_dated):
    with pytest.warns(UserWarning, match="too long before"):
        found = lags(model, [391, *back_dated, 390])
    np.testing.assert_allclose(found, [RAIN[390], *(RAIN[i - 1] for i in back_dated), np.nan], 1e-6)


def test_sending_the_last_kept_row_bridges_a_pause(model):
    np.testing.assert_allclose(lags(model, [299, 390]), RAIN[[298, 299]], 1e-6)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize("keys", [{"shop": [*"abcd"]}, {"shop": [7, 8], "item": ["x", "y"]}])
def test_a_back_dated_row_replaces_only_its_own_series(keys):
    days = pd.date_range("2020-01-01", periods=100)
    table = pd.MultiIndex.from_product([days, *keys.values()], names=["day", *keys]).to_frame(False)
    table = table.assign(rain=RAIN.round(), price=np.roll(RAIN.round(), 4))
    code = f"lambda rows: rows.groupby({list(keys)})['rain'].shift(1)"
    project = Local(table[:300], "price", time="day", baseline=[])
    project.submit(feature_source([*keys, "rain"], code, "Yesterday"))
    project.decide("Yesterday", "accept", "It is known by then.")
    model = project.release(quick=True)

    for corrected in range(296, 300):  # one series' last kept row, then the next day's four
        truth = table.copy()
        truth.loc[corrected, "rain"] = 5.5
        rows = [corrected, *range(300, 304)]
        found = model.transform(truth.iloc[rows]).iloc[:, 0]
        np.testing.assert_allclose(found, truth["rain"].shift(4)[rows])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_what_an_older_kit_would_misread_is_in_format_2(model):
    assert model.manifest.format == 2
    for years, expected in ((range(40, 100), 2), (range(70, 100), 1)):
        born = [f"25/03/{year}" for year in years] * 2
        table = pd.DataFrame({"born": born, "price": [*years] * 2})
        project = Local(table, "price", baseline=[])
        project.submit(Feature("born", lambda x: x.dt.year, name="Year"))
        project.decide("Year", "accept", "It is known by then.")
        assert project.release(quick=True).manifest.format == expected


def test_a_contributors_fit_says_what_it_was_fitted_on_and_what_to_send(
    make_project, accept, release_of, api_of, contributor, reviewer, monkeypatch, client
):
    monkeypatch.setattr("flockstep.tables.folds.HOLDOUT_FROM", 100)
    project = make_project(TABLE[:300], time="day", baseline=())
    accept(project, YESTERDAY)
    release, api = release_of(project, rows="all"), api_of(contributor)

    def downloaded(user):
        return api_of(user).get(address(release, "folder.zip")).getvalue()

    theirs, whole = (
        next(zipfile.Path(io.BytesIO(downloaded(user))).iterdir())
        for user in (contributor, reviewer)
    )
    assert "all 300 labelled rows" in (whole / "report.html").read_text("utf-8")
    report = (theirs / "report.html").read_text("utf-8")
    assert "240 development rows" in report and "labelled rows" not in report

    new = TABLE.astype({"day": str})[299:301]
    sent = {"rows": new[1:].to_dict("records")}
    alone = api.post(address(release, "predict/"), sent, format="json").json()
    assert "send the rows that precede yours" in alone["notes"][0]
    assert "a little" not in alone["notes"][1]
    assert by_api(api, release, new)[1]["prediction"] == pytest.approx(RAIN[299], abs=1)

    kept = pd.read_parquet(io.BytesIO((theirs / EARLIER_ROWS).read_bytes()))
    assert kept.to_dict("list") == TABLE[["day", "rain"]][:240].to_dict("list")
    before = downloaded(contributor), downloaded(reviewer)

    def mark_rain(available):
        rain = project.columns.get(name="rain")
        set_availability(column=rain, available=available, reason="On time?", reviewer=reviewer)

    mark_rain(False)
    client.force_login(contributor)
    for refused in (
        api.get(address(release, "folder.zip")),
        client.get(reverse("release-folder", args=[project.slug, release.number])),
    ):
        assert refused.status_code == 403 and "now unavailable" in refused.content.decode()
    assert downloaded(reviewer) == before[1]
    mark_rain(True)
    assert downloaded(contributor) == before[0]

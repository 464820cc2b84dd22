import io

import pandas as pd
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from flockstep.errors import InputError
from flockstep_features.judging.dry_runs import dry_run
from flockstep_features.models import Status
from flockstep_features.review.decisions import decide
from flockstep_features.review.notes import add_comment
from flockstep_features.stored.values import load_values
from flockstep_features.submitting.starters import event_starters
from flockstep_features.submitting.submissions import offer_column
from flockstep_platform.jobs.runner import finish, run_job
from flockstep_platform.projects.store import load_problem, load_splits
from tests.features.data_versions.shop import LINK, append, events_feature, relate, shop
from tests.support.features import judged
from tests.support.tables import feature_source

COUNT = events_feature("events.count()")
NEXT_COUNT = "lambda t: t.groupby('customer')[events.count()].shift(-1)"
# It keeps whatever it has seen, so a row alone gets the value that it got in a batch.
REMEMBERS = """
class Remembers:
    most = {}
    def fit(self, t, y=None):
        return self
    def transform(self, t):
        for who, n in zip(t['customer'], t[events.count()]):
            self.most[who] = max(n, self.most.get(who, 0))
        return t['customer'].map(self.most).astype(float)
"""


def earlier_purchases(rows, purchases):
    pairs = rows.reset_index().merge(purchases)
    counts = pairs[pairs["date"] < pairs["as_of"]].groupby("index").size()
    return counts.reindex(rows.index, fill_value=0).to_numpy()


def values_of(project, feature):
    feature.refresh_from_db()
    return load_values(project, feature).frames[0].iloc[:, 0].tolist()


@pytest.fixture
def make_shop(make_project, tmp_path):
    def make(rows, purchases, **setup):
        project = make_project(rows, target="returns", baseline=(), **setup)
        assert relate(project, purchases, tmp_path) == ""
        return project

    return make


@pytest.mark.parametrize("setup", [{"group": "customer"}, {"time": "as_of"}])
def test_each_row_of_a_customer_counts_its_own_past_and_no_code_reaches_further(make_shop, setup):
    rows, purchases = shop(cutoffs=3)
    project = make_shop(rows, purchases, **setup)
    feature = judged(project, COUNT)
    assert feature.status == Status.ACCEPTED
    expected = earlier_purchases(rows, purchases)[load_problem(project).rows]
    assert values_of(project, feature) == expected.tolist()

    both = "['customer', events.count()]"
    assert judged(project, events_feature(both, NEXT_COUNT)).status == Status.INVALID
    remembers = judged(project, events_feature(both, "Remembers()", REMEMBERS))
    assert remembers.status == Status.INVALID
    assert "later rows are withheld" in remembers.message


def test_repeated_keys_in_random_folds_are_refused(make_project, tmp_path):
    rows, purchases = shop(cutoffs=2)
    project = make_project(rows, target="returns")
    assert "as its group" in relate(project, purchases, tmp_path)
    assert (project.version, project.related_tables.count()) == (1, 0)


@pytest.mark.parametrize(
    ("link", "message"),
    [
        ({"cutoff": "customer"}, "must hold dates"),
        ({"key": "returns"}, "can't be the key"),
        ({"event_key": "kind"}, "No event belongs to a row"),
        ({"event_time": "kind"}, "should be a date"),
        ({"event_time": "dat"}, "Did you mean “date”"),
    ],
)
def test_a_wrong_link_is_named(make_project, tmp_path, link, message):
    rows, purchases = shop(40)
    assert message in relate(make_project(rows, target="returns"), purchases, tmp_path, **link)


def test_templates_work_and_a_dry_run_adds_no_column(make_shop):
    project = make_shop(*shop())
    reports = [dry_run(project, s.source) for s in event_starters(project.related_tables.get())]
    assert [report["status"] == Status.INVALID for report in reports] == [False] * 7
    assert reports[0]["input"]["columns"] == ["purchases: count, last 90 days"]
    assert "no column “cost”" in dry_run(project, events_feature("events.sum('cost')"))["message"]
    assert "no sum" in dry_run(project, events_feature("events.sum('kind')"))["message"]
    assert project.columns.count() == 3


def test_new_events_and_new_rows_renew_the_aggregates(make_shop, tmp_path, run_jobs):
    rows, purchases = shop(cutoffs=2)
    first, second = rows.iloc[::2], rows.iloc[1::2]
    project = make_shop(first, purchases.iloc[::2], id="customer")
    feature = judged(project, COUNT)
    assert relate(project, purchases, tmp_path) == ""
    assert values_of(project, feature) == earlier_purchases(first, purchases).tolist()
    assert judged(project, events_feature("events.days_since_last()")).has_values

    assert append(project, rows, tmp_path) == ""
    grown = pd.concat([first, second], ignore_index=True)
    assert values_of(project, feature) == earlier_purchases(grown, purchases).tolist()
    parts = load_splits(project)["part"].to_numpy()
    assert parts[:300].tolist() == parts[300:].tolist()
    assert "upload that table again" not in str(project.versions.first().notes)
    assert append(project, first[:2].assign(as_of=pd.Timestamp("2030-01-01")), tmp_path) == ""
    assert "before the cutoff of 2 new rows" in str(project.versions.first().notes)
    run_jobs()


def test_contributors_get_nothing_of_the_future_or_the_holdout(
    make_project, api_of, client_of, owner, contributor, run_jobs
):
    rows, purchases = shop(1200)
    project = make_project(rows, target="returns", baseline=())
    sealed = rows["customer"][load_splits(project)["part"] < 0]
    cutoffs = purchases["customer"].map(rows.set_index("customer")["as_of"])
    hidden = purchases["customer"].isin(sealed) | (purchases["date"] >= cutoffs)
    content = purchases.assign(kind=purchases["kind"].mask(hidden, "secret")).to_csv(index=False)
    base = f"/api/projects/{project.slug}/"

    def upload(user):
        file = SimpleUploadedFile("p.csv", content.encode())
        body = {"file": file, "name": "purchases", **LINK}
        return api_of(user).post(base + "related-tables/", body, format="multipart").status_code

    assert (upload(contributor), upload(owner)) == (403, 202)
    run_jobs()
    api = api_of(contributor)
    page = client_of(contributor).get(f"/p/{project.slug}/data/related/").text
    for text in (page, api.get(base + "related-tables/").text):
        assert "refund" in text and "secret" not in text
    names = ["purchases: count where kind is secret", "purchases: last of kind"]
    table = pd.read_parquet(io.BytesIO(api.get(base + "rows/", {"aggregate": names}).content))
    assert len(table) == project.n_development and table[names[0]].sum() == 0
    assert set(table[names[1]].dropna()) == {"sale", "refund"}
    assert api.get(base + "rows/", {"aggregate": "sales: count"}).status_code == 400
    assert [version["notes"] for version in api.get(base + "versions/").json()] == [[], []]


def test_the_command_adds_a_table_and_replaces_it_by_name(make_project, tmp_path, capsys):
    rows, purchases = shop(40)
    project, path = make_project(rows, target="returns"), tmp_path / "purchases.csv"
    purchases.to_csv(path, index=False)
    link = ["--key", "Customer", "--cutoff", "as of", "--event-time", "date"]
    call_command("relate", project.slug, str(path), *link)
    call_command("relate", project.slug, str(path), "--exclude", "kind")
    assert "Version 3: Replaced the related table “purchases”" in capsys.readouterr().out
    assert [column["name"] for column in project.related_tables.get().columns] == ["price"]
    call_command("relate", project.slug, str(path))  # what gives the future away stays out
    assert [column["name"] for column in project.related_tables.get().columns] == ["price"]
    call_command("relate", project.slug, str(path), "--exclude", "")
    assert len(project.related_tables.get().columns) == 2


def test_a_table_is_removed_once_the_model_does_without_it(make_shop, owner, api_of, client_of):
    project = make_shop(*shop())
    feature, file = judged(project, COUNT), project.related_tables.get().file
    as_it_stands = offer_column(column=project.columns.get(related__isnull=False), author=owner)
    run_job(as_it_stands.job_id)
    add_comment(feature=as_it_stands, author=owner, text="The same as F.")
    staying = judged(project, feature_source("customer"))
    decide(feature=staying, decision="accept", reviewer=owner, reason="Relations need two.")
    relations = f"/p/{project.slug}/workbench/relations/"
    client_of(owner).get(relations)
    finish(project.jobs.filter(kind="relate-features"))
    with pytest.raises(InputError, match="the model needs “F”"):
        call_command("unrelate", project.slug, "purchases")
    address = f"/api/projects/{project.slug}/related-tables/"
    assert "purchases" in api_of(owner).delete(f"{address}?name=sales").json()["detail"]

    decide(feature=feature, decision="retire", reviewer=owner, reason="The table must go.")
    client_of(owner).post(f"/p/{project.slug}/data/related/remove/", {"name": "purchases"})
    finish(project.jobs.filter(kind="unrelate"))
    for each in (feature, as_it_stands):
        each.refresh_from_db()
        assert (each.status, each.has_values) == (Status.INVALID, False)
        assert client_of(owner).get(each.get_absolute_url()).status_code == 200
    assert as_it_stands.comments.count() == 1
    assert api_of(owner).get(address).json() == [] and project.columns.count() == 3
    assert not default_storage.exists(file)
    assert client_of(owner).get(relations).status_code == 200  # its stored result names F

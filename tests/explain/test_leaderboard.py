"""The leaderboard's pages and API."""

import re
import subprocess
import sys
from html import unescape

import pytest

from flockstep.stats.metric_names import METRICS
from flockstep.tables.schema import Task
from flockstep_explain.leaderboard import pages
from flockstep_features.models import Origin
from tests.explain.test_leaderboard_jobs import leaderboard, offer
from tests.support.tables import houses


@pytest.fixture
def scored(project, run_jobs):
    offer(project, "width", "Ada")
    offer(project, "depth", "Street survey", Origin.CROWD)
    offer(project, "noise", "Ben")
    run_jobs()
    return project


def names_on(response):
    return [unescape(name) for name in re.findall(r'id="feature-\d+"[^>]*>([^<]*)', response.text)]


def test_the_page_and_the_api_sort_filter_and_search_alike(scored, contributor, client_of, api_of):
    client, api = client_of(contributor), api_of(contributor)
    cases = {
        "sort=name": ["age", "depth", "district", "width", "noise"],
        "origin=crowd": ["depth"],
        "status=declined": ["noise"],
        "q=SURVEY street": ["depth"],
        "q=d&status=accepted&origin=column&sort=mi": ["district", "width"],
        "q=%25": [],
    }
    for query, expected in cases.items():
        assert names_on(client.get(f"/p/{scored.slug}/leaderboard/?{query}")) == expected
        rows = api.get(f"/api/projects/{scored.slug}/leaderboard/?{query}").json()["features"]
        assert [row["name"] for row in rows] == expected
    assert len(names_on(client.get(f"/p/{scored.slug}/leaderboard/?sort=x&status=y&page=z"))) == 5
    assert api.get(f"/api/projects/{scored.slug}/leaderboard/?sort=x").status_code == 400


def test_the_api_gives_what_the_command_prints(scored, contributor, api_of):
    def get(path):
        return api_of(contributor).get(f"/api/projects/{scored.slug}/{path}").json()

    board = get("leaderboard/")
    assert board == leaderboard(scored, "--json")
    assert get(f"features/{board['features'][0]['id']}/scores/") == board["features"][0]
    assert [point["name"] for point in get("leaderboard/growth/")] == ["", "width", "depth"]
    contributors = {one["name"]: one for one in get("contributors/")}
    assert sum(one["share"] for one in contributors.values()) == pytest.approx(1)
    assert sum(one["credit"] or 0 for one in contributors.values()) == pytest.approx(
        board["change"], abs=0.01
    )
    assert (contributors["Ben"]["accepted"], contributors["Ben"]["share"]) == (0, 0)


def test_pages_keep_the_ranks_and_the_filters(scored, owner, client_of, monkeypatch):
    monkeypatch.setattr(pages, "PAGE_SIZE", 3)
    first = client_of(owner).get(f"/p/{scored.slug}/leaderboard/?sort=name")
    assert "?sort=name&amp;page=2" in first.text
    second = client_of(owner).get(f"/p/{scored.slug}/leaderboard/?sort=name&page=2")
    assert names_on(second) == ["width", "noise"]


def test_polling_costs_nothing_until_something_changes(project, owner, client_of, run_jobs):
    client, path = client_of(owner), f"/p/{project.slug}/leaderboard/"
    waiting = client.get(path)
    assert waiting.text.count("Waiting to be scored") == 2
    seen = {"Seen-Version": waiting.context["version"]}
    assert client.get(path, headers=seen).status_code == 204
    run_jobs()
    assert "score to beat" in client.get(path, headers=seen).text
    offer(project, "width")
    assert client.get(path).text.count(">stale<") == 2


@pytest.mark.parametrize(
    ("task", "classes"), [(Task.BINARY, 2), (Task.MULTICLASS, 3), (Task.NUMERIC, 0)]
)
def test_an_owner_can_choose_any_metric(task, classes, make_project, owner, client_of, run_jobs):
    table = houses()
    if classes:
        table["price"] = "class " + (table["price"].rank() * classes // 401).astype(str)
    project = make_project(table, baseline=("age",))
    offer(project, "district")
    run_jobs()
    client, path = client_of(owner), f"/p/{project.slug}/leaderboard/"
    for metric in METRICS[task]:
        client.post(f"{path}metric/", {"metric": metric.key})
        page = client.get(path)
        assert f"{metric.label} now" in page.text
        assert page.context["headline"].direction != "worse"
        assert all(0 <= point.y <= 1 for point in page.context["chart"].points)
    assert page.context["headline"].direction == "better"  # though the last one is a loss


def test_roles(project, owner, reviewer, contributor, outsider, client_of, api_of):
    api, page = f"/api/projects/{project.slug}/", f"/p/{project.slug}/"
    scores = f"features/{project.features.first().pk}/scores/"
    for path in ("leaderboard/", "leaderboard/growth/", "contributors/", scores):
        assert api_of(contributor).get(api + path).status_code == 200
        assert api_of(outsider).get(api + path).status_code == 404
    for path in ("leaderboard/", scores):
        assert client_of(outsider).get(page + path).status_code == 404
    metric = f"{api}leaderboard/metric/"
    assert client_of(reviewer).post(f"{page}leaderboard/metric/").status_code == 403
    assert api_of(reviewer).put(metric, {"metric": "mae"}).status_code == 403
    assert "Choose from r2" in api_of(owner).put(metric, {"metric": "f1"}).json()["detail"]
    assert api_of(owner).put(metric, {"metric": "mae"}).json() == {"metric": "mae"}
    assert api_of(contributor).post(f"{api}leaderboard/refresh/").status_code == 403
    assert api_of(reviewer).post(f"{api}leaderboard/refresh/").status_code == 202


def test_a_features_card_belongs_to_its_project(scored, make_project, owner, client_of):
    path = f"features/{scored.features.get(name='noise').pk}/scores/"
    card = client_of(owner).get(f"/p/{scored.slug}/{path}")
    assert card.text.count('class="bar faint"') == 4
    assert client_of(owner).get(f"/p/{make_project().slug}/{path}").status_code == 404


def test_names_stay_text(make_project, owner, client_of, run_jobs):
    odd = {"width": "<b>w</b>", "age": "a b", "depth": "a_b", "district": "[a].[b], km"}
    project = make_project(houses().rename(columns=odd), baseline=("a b", "a_b", "[a].[b], km"))
    offer(project, "<b>w</b>", "<b>Ada</b>")
    run_jobs()
    page = client_of(owner).get(f"/p/{project.slug}/leaderboard/?q=")
    assert set(names_on(page)) == set(odd.values())
    assert "<b>" not in page.text


def test_reading_the_board_imports_nothing_heavy(tmp_path, monkeypatch):
    monkeypatch.setenv("FLOCKSTEP_HOME", str(tmp_path))
    script = (
        "import sys, django; django.setup();"
        "import flockstep_explain.management.commands.leaderboard;"
        "print({'numpy', 'pandas', 'numba', 'lightgbm'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"

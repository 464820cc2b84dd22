import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from flockstep_features.models import Event, Feature
from flockstep_features.stored.catalogue import column_uses, promising
from tests.support.features import judged
from tests.support.tables import AREA, feature_source, houses

MARKUP = "<img src=x>"


def test_members_text_stays_text(make_project, owner, client_of, run_jobs):
    table = houses().rename(columns={"width": MARKUP}).replace({"hill": MARKUP})
    project = make_project(table, name=f"Houses {MARKUP}", baseline=("age",))
    source = feature_source([MARKUP, "district"], name=MARKUP) + f"print({MARKUP!r})"
    feature = judged(project, source, author=owner)
    judged(project, f"{source}\nraise ValueError({MARKUP!r})", author=owner, previous=feature)
    client, home = client_of(owner), project.get_absolute_url()
    client.post(f"{feature.get_absolute_url()}comments/", {"text": MARKUP})
    trying = client.post(f"{home}features/try/", {"source": source}).context["job"]
    run_jobs()
    pages = ["", "data/", "features/", "features/new/", "features/log/", "jobs/", "settings/"]
    pages += [
        f"features/{feature.pk}/",
        f"features/{feature.pk + 1}/",
        f"features/try/{trying.pk}/",
    ]
    pages += ["leaderboard/", *(f"data/{column.pk}/" for column in project.columns.all())]
    for url in ["/", *(home + page for page in pages)]:
        text = client.get(url).text
        assert "&lt;img src=x&gt;" in text, url
        assert MARKUP not in text, url


def test_the_data_page_points_to_what_nobody_has_used(project):
    def names():
        return [use.column.name for use in promising(column_uses(project))]

    assert set(names()[:2]) == {"width", "depth"}
    assert not {"noise", "colour", "price"} & set(names())
    judged(project, AREA)
    assert set(names()) == {"age", "district"}


@pytest.mark.parametrize("page", ["", "data/", "features/", "features/review/", "features/log/"])
def test_queries_do_not_grow_with_features(project, owner, client_of, page):
    client = client_of(owner)

    def queries_after_adding(count):
        for feature in Feature.objects.bulk_create(
            Feature(project=project, name="f", origin="code", status="held", inputs=["age"])
            for _ in range(count)
        ):
            Event.objects.create(project=project, feature=feature, actor=owner, action="held")
        with CaptureQueriesContext(connection) as queries:
            assert client.get(f"/p/houses/{page}").status_code == 200
        return len(queries)

    assert queries_after_adding(1) == queries_after_adding(20)

import numpy as np
import pytest
from django.core.management import call_command

from flockstep.errors import InputError
from flockstep_crowd.models import Study
from flockstep_explain.workbench.models import Expectation
from flockstep_features.stored.values import load_values
from flockstep_features.submitting.starters import starters
from flockstep_platform.projects.store import load_problem
from tests.support.features import judged
from tests.support.tables import houses


@pytest.fixture
def project(make_project):
    table = houses(200)
    table["price"] = np.where(table["price"] > 520, "dear", "cheap")
    return make_project(table, positive="dear", baseline=("age",))


def test_labels_and_what_learns_from_them_turn_around(
    project, client_of, owner, contributor, run_jobs
):
    learner = next(s for s in starters(project.columns.all()) if "labels" in s.title)
    feature = judged(project, learner.source)
    y, means = load_problem(project).y, load_values(project, feature).frames[0]
    url = f"/p/{project.slug}/data/positive/"
    assert client_of(contributor).post(url, {"label": "cheap"}).status_code == 403
    client_of(owner).post(url, {"label": "cheap"})
    run_jobs()
    project.refresh_from_db()
    feature.refresh_from_db()
    assert project.classes == ["dear", "cheap"] and (load_problem(project).y == 1 - y).all()
    np.testing.assert_allclose(load_values(project, feature).frames[0], 1 - means)
    assert project.columns.get(name="age").profile["target_label"] == "cheap"
    call_command("positive", project.slug, "DEAR")
    project.refresh_from_db()
    assert (project.classes, project.version) == (["cheap", "dear"], 3)


def test_the_api_changes_it_too(project, api_of, owner, run_jobs):
    url = f"/api/projects/{project.slug}/positive-class/"
    assert api_of(owner).put(url, {"label": "cheap"}, format="json").status_code == 202
    run_jobs()
    project.refresh_from_db()
    assert project.classes == ["dear", "cheap"]


def test_it_is_refused_once_people_have_said_things_of_the_positive_class(project, api_of, owner):
    def refusal(label):
        url = f"/api/projects/{project.slug}/positive-class/"
        return api_of(owner).put(url, {"label": label}, format="json").json()["detail"]

    assert "“cheap” or “dear”" in refusal("free")
    Expectation.objects.create(feature=project.features.get(), trend="up")
    assert "“age” is expected" in refusal("cheap")
    Expectation.objects.all().delete()
    Study.objects.create(project=project, name="S", columns=["age"])
    with pytest.raises(InputError, match="study"):
        call_command("positive", project.slug, "cheap")

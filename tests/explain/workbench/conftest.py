import pytest

from flockstep_explain.workbench.services import request_snapshot
from flockstep_platform.jobs.runner import run_job


class Workbench:
    """A project's workbench, as its owner reaches it."""

    def __init__(self, project, owner, client, api):
        self.project, self.owner, self.client, self.api = project, owner, client, api
        self.pages = f"/p/{project.slug}/workbench/"
        self.endpoints = f"/api/projects/{project.slug}/workbench/"
        self.prepare()

    def prepare(self):
        self.project.refresh_from_db()
        job = request_snapshot(project=self.project, user=self.owner)
        run_job(job.pk)
        job.refresh_from_db()
        assert job.status == "done", job.message

    def json(self, path, **query):
        response = self.api.get(self.endpoints + path, query)
        assert response.status_code == 200, response.content
        return response.json()

    def page(self, path="", **query):
        response = self.client.get(self.pages + path, query, follow=True)
        assert response.status_code == 200
        text = response.content.decode()
        assert "NaN" not in text and "Infinity" not in text
        return text

    def feature(self, name):
        return self.project.features.accepted().get(name=name).pk

    def column(self, name):
        return self.project.columns.get(name=name).pk

    def effect(self, name, **query):
        return self.json(f"effects/{self.feature(name)}/", **query)

    def reversed(self, name):
        """The source that Reverse the scale opens."""
        response = self.client.get(f"{self.pages}effects/{self.feature(name)}/reversed/")
        return response.context["form"].initial["source"]

    def what_if(self, row, changes):
        path = f"{self.endpoints}examples/{row}/what-if/"
        return self.api.post(path, {"changes": changes}, "json").json()


@pytest.fixture
def workbench_of(owner, client_of, api_of):
    return lambda project: Workbench(project, owner, client_of(owner), api_of(owner))


@pytest.fixture
def accept(owner):
    """Put a feature's source in the accepted set, whatever its verdict."""
    from flockstep_features.review.decisions import Decision, decide
    from tests.support.features import judged

    def accept_(project, source):
        feature = judged(project, source, author=owner)
        if feature.status != "accepted":
            decide(feature=feature, decision=Decision.ACCEPT, reason="Wanted", reviewer=owner)
        return feature

    return accept_

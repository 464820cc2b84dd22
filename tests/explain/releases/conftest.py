import pytest

from flockstep_explain.releases.job_kinds import MAKE
from flockstep_explain.releases.services import start_release
from flockstep_features.models import Status
from flockstep_features.review.decisions import decide
from flockstep_platform.jobs.runner import finish
from tests.crowd.cast import Running
from tests.support.features import judged


@pytest.fixture
def accept(reviewer):
    """Submit a feature, and have it accepted whatever its gain."""

    def accepted(project, source):
        feature = judged(project, source)
        assert feature.status != Status.INVALID, feature.message
        if feature.status != Status.ACCEPTED:
            decide(feature=feature, decision="accept", reviewer=reviewer, reason="It is wanted.")
        return feature

    return accepted


@pytest.fixture
def ask(api_of, owner):
    def asked(project, question, *answers, **settings):
        study = Running(api_of(owner), project, max_votes=1, **settings)
        study.ask(question)
        study.join().label(*answers)
        finish(project.jobs.exclude(kind__in=["score-features", "refit-features"]))
        feature = project.features.get(name=question)
        if feature.status != Status.ACCEPTED:
            decide(feature=feature, decision="accept", reviewer=owner, reason="It is wanted.")

    return asked


@pytest.fixture
def release_of(reviewer):
    """Unless told otherwise, of the kind that takes least time and that every member may use."""

    def release(project, **options):
        options = {"quick": True, "rows": "development"} | options
        job = start_release(project=project, user=reviewer, **options)
        finish(project.jobs.filter(kind=MAKE.name))
        job.refresh_from_db()
        assert job.status == "done", job.message
        return project.releases.get(number=job.result["release"])

    return release

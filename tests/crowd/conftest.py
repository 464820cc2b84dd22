import pytest

from flockstep_platform.jobs.runner import finish
from flockstep_platform.models import Job
from tests.crowd.cast import SHOWN, Running, fruit


@pytest.fixture
def start(make_project, api_of, owner):
    """Start a study of fruit, or of another table."""

    def start_study(table=None, *, target="kind", project=None, **settings):
        if project is None:
            project = make_project(fruit() if table is None else table, target=target, baseline=())
            settings.setdefault("columns", SHOWN)
        return Running(api_of(owner), project, **settings)

    return start_study


@pytest.fixture
def crowd_jobs(db):
    """Run the crowd's own jobs, and leave verdicts and scores waiting."""

    def run():
        jobs = Job.objects.filter(kind__in=["sort-phrases", "tally", "analyse-study"])
        finish(jobs)
        assert not list(jobs.filter(status="failed").values_list("message"))

    return run

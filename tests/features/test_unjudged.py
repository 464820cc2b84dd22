"""A feature whose job stopped short says so, and can be taken up again."""

import pytest
from django.core.management import call_command

from flockstep_features.judging import jobs
from flockstep_features.submitting.submissions import offer_column, submit_source
from flockstep_platform.jobs.control import cancel
from flockstep_platform.jobs.runner import run_job
from tests.support.tables import AREA


def raising(error):
    def fail(*arguments, **options):
        raise error

    return fail


@pytest.mark.parametrize("said", ["Cancelled by contributor", "Something went wrong"])
def test_the_list_and_the_api_say_why_until_it_is_sent_again(
    project, contributor, client_of, api_of, run_jobs, monkeypatch, said
):
    client, api = client_of(contributor), api_of(contributor)
    feature = submit_source(project=project, source=AREA, author=contributor)
    assert "not judged" not in client.get("/p/houses/features/").text
    if "Cancelled" in said:
        cancel(job=feature.job, user=contributor)
    with monkeypatch.context() as patch:
        patch.setattr(jobs, "check_source", raising(RuntimeError))
        run_job(feature.job_id)
    for page in ("/p/houses/features/", feature.get_absolute_url()):
        text = client.get(page).text
        assert ">not judged<" in text and said in text
    assert said in api.get("/api/projects/houses/features/").json()[0]["message"]

    assert submit_source(project=project, source=AREA, author=contributor) == feature
    run_jobs(may_fail=True)
    assert api.get(f"/api/projects/houses/features/{feature.pk}/").json()["status"] == "accepted"


def test_a_column_can_be_offered_again(project, contributor, run_jobs):
    column = project.columns.get(name="width")
    cancel(job=offer_column(column=column, author=contributor).job, user=contributor)
    offer_column(column=column, author=contributor)
    run_jobs()
    assert column.features.get().status == "accepted"


def test_an_interrupted_command_leaves_no_feature(project, tmp_path, monkeypatch):
    (file := tmp_path / "area.py").write_text(AREA)
    monkeypatch.setattr(jobs, "check_source", raising(KeyboardInterrupt))
    with pytest.raises(KeyboardInterrupt):
        call_command("submit", "houses", str(file))
    assert not project.features.filter(origin="code").exists()
    assert not project.jobs.filter(kind="judge").exists()

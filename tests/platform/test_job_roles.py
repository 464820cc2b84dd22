"""What someone sees of a job, and may do to it, follows the role that they have now."""

import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile

from flockstep_explain.releases.services import start_release
from flockstep_platform.jobs.kinds import KINDS, JobKind
from flockstep_platform.jobs.runner import run_job
from flockstep_platform.models import Job, Role, Upload
from flockstep_platform.projects.settings import delete_project
from flockstep_platform.projects.team import change_role, remove_member
from tests.support.tables import AREA, houses

RENAME = JobKind("test-rename", f"{__name__}.demote_then_rename", role=Role.OWNER)


def demote_then_rename(run):
    project = run.job.project
    set_role(project, run.job.user, Role.REVIEWER)
    with run.fenced():
        project.name = "Renamed"
        project.save()


def set_role(project, user, role):
    change_role(membership=project.memberships.get(user=user), role=role)


def rows(table):
    return {"file": SimpleUploadedFile("more.csv", table.to_csv(index=False).encode())}


@pytest.fixture
def second_owner(project, reviewer):
    set_role(project, reviewer, Role.OWNER)
    return reviewer


@pytest.fixture
def append(project, second_owner, api_of):
    sent = api_of(second_owner).post("/api/projects/houses/versions/", rows(houses(40, seed=1)))
    return Job.objects.get(pk=sent.json()["id"])


def ran(job):
    assert run_job(job.pk)
    return Job.objects.get(pk=job.pk)


def test_a_demoted_owner_cannot_try_again_but_an_owner_can(
    project, append, owner, second_owner, api_of, client_of
):
    api, page = api_of(second_owner), client_of(second_owner)
    assert api.post(f"/api/jobs/{append.pk}/cancel/").json()["status"] == "cancelled"
    assert "Try again" in page.get("/p/houses/jobs/").text
    set_role(project, second_owner, Role.REVIEWER)
    assert "Try again" not in page.get("/p/houses/jobs/").text
    assert api.post(f"/api/jobs/{append.pk}/retry/").status_code == 403
    assert page.post(f"/jobs/{append.pk}/retry/").status_code == 403

    api_of(owner).post(f"/api/jobs/{append.pk}/retry/")
    assert api.post(f"/api/jobs/{append.pk}/cancel/").status_code == 403
    assert ran(append).status == "done"
    assert project.versions.get(number=2).author == owner


def test_a_waiting_job_is_not_run_for_someone_who_has_lost_the_role(project, append, second_owner):
    release = start_release(project=project, user=second_owner)
    set_role(project, second_owner, Role.CONTRIBUTOR)
    for job in map(ran, (append, release)):
        assert (job.status, "no longer has the role" in job.message) == ("failed", True)
    assert (project.versions.count(), project.releases.count()) == (1, 0)


def test_a_running_job_writes_nothing_once_its_starter_is_demoted(project, second_owner):
    assert ran(RENAME.start("Renaming", project=project, user=second_owner)).status == "failed"
    project.refresh_from_db()
    assert project.name == "Houses"


def test_a_removed_members_waiting_code_is_not_run(project, contributor, api_of):
    sent = api_of(contributor).post("/api/projects/houses/features/", {"source": AREA}).json()
    remove_member(membership=project.memberships.get(user=contributor))
    assert ran(Job.objects.get(pk=sent["job"]["id"])).status == "failed"


@pytest.mark.parametrize("status", ["running", "failed"])
def test_only_those_who_may_start_a_job_read_its_message(
    project, append, owner, second_owner, contributor, api_of, client_of, status
):
    def shown_to(user):
        pages = ["/p/houses/jobs/", "/p/houses/", "/p/houses/data/versions/", f"/jobs/{append.pk}/"]
        texts = [client_of(user).get(page).text for page in pages]
        calls = ["/api/projects/houses/jobs/", f"/api/jobs/{append.pk}/"]
        return ["“sealed”" in text for text in texts + [api_of(user).get(c).text for c in calls]]

    Job.objects.filter(pk=append.pk).update(status=status, message="Row 7 holds “sealed”.")
    set_role(project, second_owner, Role.REVIEWER)
    assert not any(shown_to(contributor) + shown_to(second_owner))
    jobs_page, *_, listed, single = shown_to(owner)
    assert jobs_page and listed and single


@pytest.mark.parametrize("kind", ["add-rows", "relate", "unrelate", "make-positive", "tally"])
def test_jobs_that_change_data_or_studies_are_for_owners(kind):
    assert KINDS[kind].role == Role.OWNER


def test_deleting_a_project_deletes_its_unfinished_uploads_and_no_others(
    project, append, owner, client_of
):
    client = client_of(owner)
    client.post("/p/houses/data/versions/", rows(houses(40, seed=2)))  # looked at, and left
    client.post("/new/", rows(houses(40, seed=3)))
    *gone, kept = Upload.objects.order_by("created_at")
    delete_project(project=project)
    assert (len(gone), list(Upload.objects.all())) == (2, [kept])
    assert [default_storage.exists(one.file) for one in (*gone, kept)] == [False, False, True]
    assert client.get(f"/new/{gone[1].pk}/").status_code == 404

import io
import uuid

import pytest
from django.conf import settings
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from django.utils import timezone

from flockstep.errors import InputError
from flockstep_platform.jobs.runner import run_job
from flockstep_platform.models import Job, PendingFolder, Project, Upload
from flockstep_platform.projects import creation
from flockstep_platform.projects.leftovers import KEPT_FOR
from flockstep_platform.projects.store import load_column, load_problem
from flockstep_platform.signals import project_created, tidying
from tests.support.tables import houses

pytestmark = pytest.mark.django_db


def stored_files():
    return {path for path in (settings.MEDIA_ROOT / "projects").rglob("*") if path.is_file()}


def as_upload(table, name="houses.csv"):
    return SimpleUploadedFile(name, table.to_csv(index=False).encode())


def create(*args):
    call_command("create", *map(str, args), stdout=io.StringIO(), stderr=io.StringIO())


@pytest.mark.parametrize(
    ("content", "target", "message"),
    [
        ("", "price", "empty"),
        (houses().to_csv(index=False), "prize", "Did you mean “price”"),
        (houses().assign(sold="yes").to_csv(index=False), "sold", "sold"),
    ],
    ids=["empty file", "unknown target", "one class"],
)
def test_bad_input_leaves_nothing(tmp_path, content, target, message):
    before = stored_files()
    (tmp_path / "t.csv").write_text(content)
    with pytest.raises(InputError, match=message):
        create("p", tmp_path / "t.csv", "--target", target)
    assert not Project.objects.exists()
    assert stored_files() == before


def test_a_failure_at_the_last_step_leaves_nothing(make_project):
    def fail(**kwargs):
        raise OSError("disk full")

    before = stored_files()
    project_created.connect(fail)
    with pytest.raises(OSError, match="disk full"):
        make_project()
    project_created.disconnect(fail)
    assert (Project.objects.count(), Job.objects.count(), stored_files()) == (0, 0, before)


@pytest.mark.parametrize("ending", ["tried again", "cancelled", "failed"])
def test_a_killed_import_leaves_no_file_behind(owner, api_of, monkeypatch, ending):
    class Killed(BaseException):
        pass

    def kill(**kwargs):
        raise Killed

    before = stored_files()
    body = {"name": "Houses", "file": as_upload(houses()), "target": "price", "baseline": [""]}
    job = Job.objects.filter(pk=api_of(owner).post("/api/projects/", body).json()["id"])
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(creation.project_created, "send", lambda *args, **kwargs: kill())
        patch.setattr(creation, "discard_folder", kill)
        run_job(job.get().pk)
    left, upload = stored_files() - before, settings.MEDIA_ROOT / Upload.objects.get().file
    tidying.send(None)
    assert left and left <= stored_files()  # for all that anyone knows, it is still running

    job.update(status="queued" if ending == "tried again" else ending)
    if ending == "tried again":
        Upload.objects.update(created_at=timezone.now() - KEPT_FOR)
        tidying.send(None)  # as when a worker starts on an old backup
        run_job(job.get().pk)
        assert Project.objects.exists()
    else:
        tidying.send(None)
        assert upload.exists()  # so that it can be tried again
        Upload.objects.update(created_at=timezone.now() - KEPT_FOR)
        tidying.send(None)
    assert left.isdisjoint(stored_files()) and not upload.exists()
    assert not PendingFolder.objects.exists()


def test_the_folder_of_a_killed_command_is_deleted_in_time():
    key = PendingFolder.objects.create(key=uuid.uuid4()).key
    name = default_storage.save(f"projects/{key}/table", ContentFile(b"rows"))
    tidying.send(None)
    assert default_storage.exists(name)  # the command may still be at work
    PendingFolder.objects.update(created_at=timezone.now() - KEPT_FOR)
    tidying.send(None)
    assert not default_storage.exists(name)


def test_a_taken_name_is_refused(project, make_project):
    with pytest.raises(InputError, match="taken"):
        make_project(name="HOUSES")


@pytest.mark.parametrize(("rows", "holdout"), [(999, 0), (1000, 200)])
def test_a_fifth_is_sealed_from_a_thousand_rows_up(make_project, rows, holdout):
    project = make_project(houses(rows))
    assert project.n_holdout == holdout
    assert len(load_problem(project).y) == rows - holdout


def test_awkward_column_names_survive_the_command_line_and_storage(tmp_path):
    names = {"width": "distance, km", "depth": "[a].[b]", "age": "a b", "noise": "a_b"}
    table = houses(60).rename(columns=names)
    table.to_csv(tmp_path / "t.csv", index=False)
    create("p", tmp_path / "t.csv", "--target", "price", "--baseline", '"distance, km", [a].[b]')
    project = Project.objects.get()
    assert [feature.name for feature in project.features.accepted()] == ["distance, km", "[a].[b]"]
    for column in project.columns.all():
        assert load_column(project, column).tolist() == table[column.name].tolist()


def test_the_api_creates_a_project_for_its_caller(outsider, api_of, run_jobs):
    api = api_of(outsider)
    body = {"name": "Häuser", "file": as_upload(houses()), "target": "price", "baseline": [""]}
    job = api.post("/api/projects/", body | {"exclude": ["noise", "colour"]}).json()
    run_jobs()
    slug = api.get(f"/api/jobs/{job['id']}/").json()["result"]["project"]
    assert api.get(f"/api/projects/{slug}/").json()["n_rows"] == 400
    assert api.get(f"/api/projects/{slug}/features/").json() == []
    uses = {c["name"]: c["use"] for c in api.get(f"/api/projects/{slug}/columns/").json()}
    assert (uses["noise"], uses["colour"], uses["age"]) == ("unavailable", "unavailable", "input")
    assert not Upload.objects.exists()


def test_a_refused_import_returns_to_the_form_with_its_answers(owner, client_of, run_jobs):
    client = client_of(owner)
    set_up = client.post("/new/", {"file": as_upload(houses().assign(sold="yes"))}).url
    answers = {f"use_{i}": "input" for i in range(8)} | {"name": "My houses", "baseline": "all"}
    waiting = client.post(set_up, answers | {"target": 7}).url
    run_jobs(may_fail=True)
    page = client.get(waiting, follow=True)
    assert "sold" in str(next(iter(page.context["messages"])))
    assert 'value="My houses"' in page.text

    waiting = client.post(set_up, answers | {"target": 6}).url
    run_jobs(may_fail=True)
    assert client.get(waiting).url == "/p/my-houses/"


def test_an_ambiguous_file_is_asked_about(owner, client_of):
    client = client_of(owner)
    table = houses(40).assign(sold=[f"0{1 + i % 9}/0{1 + i % 7}/2024" for i in range(40)])
    set_up = client.post("/new/", {"file": as_upload(table)}).url
    assert "sold" in client.get(set_up).context["reading"].errors["date_order"][0]
    assert "form" in client.get(set_up, {"date_order": "day-first"}).context


def test_deleting_a_project_takes_its_files(make_project, owner, client_of, run_jobs):
    before = stored_files()
    make_project(name="Houses")
    run_jobs()
    client_of(owner).post("/p/houses/settings/delete/", {"name": "Horses"})
    assert Project.objects.exists()
    client_of(owner).post("/p/houses/settings/delete/", {"name": "Houses"})
    assert (Project.objects.count(), stored_files()) == (0, before)


def test_a_listed_name_is_no_formula_and_no_terminal_escape(project, capsys):
    Project.objects.update(name="=1+1\x1b[2J")
    project.versions.update(summary="Added “a\x1b[2J”")
    call_command("projects")
    call_command("versions", "houses")
    printed = capsys.readouterr().out
    assert "houses,'=1+1 [2J," in printed
    assert "\x1b" not in printed


def test_commands_list_projects_and_delete_one_only_when_told_twice(project, capsys):
    with pytest.raises(InputError, match="--yes"):
        call_command("delete", "houses")
    call_command("projects")
    assert capsys.readouterr().out.splitlines()[1:] == ["houses,Houses,price,numeric,400,400,0,1"]
    call_command("delete", "houses", "--yes")
    assert not Project.objects.exists()

"""What is stored: whole, whatever it holds, and gone when it is deleted."""

import errno
import os

from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from flockstep_crowd.models import Study
from flockstep_crowd.people.joining import join, token_of
from flockstep_explain.models import Score
from flockstep_features.models import Comment, Event, Feature
from flockstep_platform.jobs.kinds import JobKind
from flockstep_platform.jobs.runner import run_job
from flockstep_platform.models import Job, Project, Role, User
from flockstep_platform.projects.settings import delete_project
from flockstep_platform.storage.files import files_under
from tests.crowd.cast import Person, Running
from tests.operations.routes import fill, parameters
from tests.operations.world import our_models
from tests.support.features import judged
from tests.support.tables import AREA, houses

LATE = JobKind("test-late", f"{__name__}.store_after_the_deletion")


def store_after_the_deletion(run):
    delete_project(project=Project.objects.get())
    default_storage.save(f"{run.job.project.folder}/values/late", ContentFile(b"rows"))


def test_a_deleted_project_leaves_no_file_even_of_a_job_that_was_running(project):
    assert list(files_under(project.folder))
    run_job(LATE.start("Late", project=project).pk)
    assert not default_storage.exists(project.folder)


def test_a_deleted_project_leaves_no_record(world):
    for project in Project.objects.all():
        delete_project(project=project)
    left = {model.__name__ for model in our_models() if model._base_manager.exists()}
    assert left == {"User", "ApiToken", "Upload", "Job"}  # of an import that was cancelled
    assert Job.objects.get().kind == "import"


def test_an_erased_participant_is_in_no_table(project, owner, api_of):
    def mentions():
        return [m.__name__ for m in our_models() if "Quixote" in str(list(m.objects.values()))]

    study = Running(api_of(owner), project, id_parameter="id")
    person = study.join(parameters={"id": "Quixote", "session": "Quixote"})
    person.compare("Quixote likes it")
    person.answer(person.task(), report=0, text="Quixote objects")
    assert {"Participant", "Reason", "Task"} <= set(mentions())
    study.do("delete", "people/1/")
    assert mentions() == []
    assert person.api.post("/api/work/").status_code == 401


def test_a_full_disk_is_named_and_leaves_no_half_file(project, owner, client_of, monkeypatch):
    def full(handle):
        raise OSError(errno.ENOSPC, "No space left on device")

    client, before = client_of(owner), set(files_under(project.folder))
    client.raise_request_exception = False
    with monkeypatch.context() as patch:
        patch.setattr(os, "fsync", full)
        feature = judged(project, AREA)
        page = client.post("/new/", {"file": SimpleUploadedFile("a.csv", b"a,b\n1,2\n")})
    assert (page.status_code, "no space left" in page.text) == (503, True)
    assert (feature.status, feature.job.status) == ("pending", "failed")
    assert "no space left" in feature.job.message
    assert set(files_under(project.folder)) == before
    client.post(f"/jobs/{feature.job_id}/retry/")
    run_job(feature.job_id)
    assert Feature.objects.get(pk=feature.pk).status == "accepted"


def test_nul_in_a_table_in_code_or_in_a_form_crashes_nothing(
    make_project, owner, client_of, tmp_path
):
    table = houses(100).replace({"district": {"hill": "hi\0ll", "mill": "\\u0000"}})
    table.to_parquet(tmp_path / "houses.parquet")
    project = make_project(tmp_path / "houses.parquet", name="Houses")
    assert "\\\\u0000" in str(project.columns.get(name="district").profile)
    feature = judged(project, 'print("a\\0b \\ud800")\nraise ValueError("c\\0d \\ud800")')
    assert feature.status == "invalid"
    client = client_of(owner)
    assert client.get("/p/houses/features/", {"q": "\0"}).status_code == 200
    assert client.post("/p/houses/settings/describe/", {"description": "a\0b"}).status_code == 302


def copies(record, changes):
    fields = type(record)._meta.concrete_fields
    values = {f.attname: getattr(record, f.attname) for f in fields if not f.primary_key}
    return type(record).objects.bulk_create(type(record)(**values | change) for change in changes)


def test_no_page_asks_more_queries_as_features_members_and_votes_grow(world, client_of):
    owner, addresses = User.objects.get(username="owner"), [fill(*p) for p in parameters().items()]
    client = client_of(owner)

    def queries():
        counts = {}
        for address in addresses:
            connection.queries_log.clear()
            with CaptureQueriesContext(connection) as asked:
                client.get(address)
            counts[address] = len(asked)
        return counts

    before = queries()
    people = User.objects.bulk_create(User(username=f"member-{n}") for n in range(50))
    copies(world.memberships.get(role=Role.CONTRIBUTOR), ({"user_id": p.pk} for p in people))
    declined = world.features.filter(status="declined", origin="code").get()
    changes = [
        {"name": f"Idea {n}", "author_id": people[n % 50].pk, "credit": f"member-{n % 50}"}
        | {"status": ("declined", "held")[n % 20 == 0]}
        for n in range(400)
    ]
    added = [{"feature_id": feature.pk} for feature in copies(declined, changes)]
    copies(Score.objects.get(feature=declined), added)
    copies(Event.objects.filter(feature=declined).first(), added)
    copies(Comment.objects.get(), ({"author_id": person.pk} for person in people))
    study = Study.objects.get(project=world)
    crowd = [Person(token_of(join(study=study, consents=True, parameters={}))) for _ in range(10)]
    assert sum(len(person.label(lambda task: ["yes"], most=4)) for person in crowd) > 20
    grown = {a: (before[a], count) for a, count in queries().items() if count > before[a] + 3}
    assert grown == {}

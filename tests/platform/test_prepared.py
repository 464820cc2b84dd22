from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from flockstep_platform.db.prepared import Prepared
from flockstep_platform.db.row_writes import insert_copies, save_each, save_fields, update_rows
from flockstep_platform.models import Job, Project


def jobs_of(key, title):
    jobs = Job.objects.filter(project__key=key, title=title, claim__lt=5).order_by("pk")
    return jobs.select_related("project", "user").defer("result")


def held(record):
    return record and {name: value for name, value in vars(record).items() if name != "_state"}


def test_a_prepared_query_reads_what_the_orm_reads(project, owner):
    for title, user in [("100%s'", owner), ("100%s'", None), ("other", None)]:
        Job.objects.create(project=project, user=user, title=title, args={"a": [1.5, None]})
    prepared = Prepared(jobs_of)
    for title, count in [("100%s'", 2), ("other", 1), ("none", 0)]:
        with CaptureQueriesContext(connection) as queries:
            found = [
                [held(job), held(job.project), held(job.user)]
                for job in prepared(project.key, title)
            ]
        assert (len(found), len(queries)) == (count, 1)
        assert found == [
            [held(j), held(j.project), held(j.user)] for j in jobs_of(project.key, title)
        ]


def test_saving_fields_writes_only_those_and_counters_lose_no_step(project):
    stale = Project.objects.get()
    project.classes, project.created_at, project.name = ["a"], timezone.now(), "Not saved"
    save_fields(project, "classes", "created_at", add={"revision": 2})
    save_fields(stale, add={"revision": 3})
    saved = Project.objects.get()
    assert (saved.classes, saved.created_at, saved.name) == (["a"], project.created_at, "Houses")
    assert saved.revision == project.revision + 3


def test_saving_each_writes_every_records_own_values(project, owner):
    jobs = [Job.objects.create(project=project, title=title) for title in ("a", "b", "c")]
    for job, user in zip(jobs, [owner, None, owner], strict=True):
        job.user, job.args, job.title = user, {"was": job.title}, "Not saved"
    save_each(jobs[:2], "user", "args")
    stale = [(owner.pk, 1, jobs[2].pk)]
    update_rows(Job, ["user"], stale, matching=["claim"])
    saved = Job.objects.filter(pk__in=[job.pk for job in jobs]).order_by("pk")
    assert list(saved.values_list("title", "user", "args")) == [
        ("a", owner.pk, {"was": "a"}),
        ("b", None, {"was": "b"}),
        ("c", None, {}),
    ]


def test_copies_differ_only_in_the_named_numbers(project):
    original = Job(project=project, title="100%s'", args={"a": None}, created_at=timezone.now())
    insert_copies(original, ["claim", "crashes"], [(n, n % 3) for n in range(1100)])
    copies = Job.objects.filter(title=original.title, args=original.args, project=project)
    assert sorted(copies.values_list("claim", "crashes")) == [(n, n % 3) for n in range(1100)]

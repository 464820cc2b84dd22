from datetime import timedelta

import pytest
from django.db import transaction
from django.utils import timezone

from flockstep.errors import InputError
from flockstep_platform.jobs import control, runner
from flockstep_platform.jobs.kinds import JobKind
from flockstep_platform.jobs.queue import THREADS, Lane
from flockstep_platform.jobs.runner import MAX_CRASHES, finish, recover_abandoned, run_job
from flockstep_platform.models import Job, Project, User

pytestmark = pytest.mark.django_db

WORK = JobKind("test-work", f"{__name__}.work")
SINGLE = JobKind("test-single", f"{__name__}.work", coalesce=True)
IN_LANE = {lane: JobKind(f"test-{lane}", f"{__name__}.work", lane) for lane in Lane}
steps = []


def work(run, **args):
    return steps.pop(0)(run)


def start(*behaviours, kind=WORK, **args):
    steps[:] = behaviours
    return kind.start("Work", **args)


def now(job):
    return Job.objects.get(pk=job.pk)


def bare_project(name):
    sizes = {"n_rows": 0, "n_labelled": 0, "n_holdout": 0, "n_folds": 0}
    return Project.objects.create(slug=name, name=name, **sizes)


def expire_leases():
    Job.objects.update(lease_until=timezone.now() - timedelta(seconds=1))
    recover_abandoned()


def write(run, name):
    with run.fenced():
        User.objects.create(username=name)


def test_a_job_that_is_announced_twice_runs_once():
    job = start(lambda run: {"answer": 42})
    assert (run_job(job.pk), run_job(job.pk)) == (True, False)
    assert (now(job).status, now(job).result) == ("done", {"answer": 42})


def test_a_job_is_lost_with_the_transaction_that_started_it():
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        start()
        raise ZeroDivisionError
    assert not Job.objects.exists()


def test_a_run_that_lost_its_lease_cannot_write():
    def stall(run):
        expire_leases()
        run_job(run.job.pk)
        write(run, "first")

    job = start(stall, lambda run: write(run, "second"))
    run_job(job.pk)
    assert list(User.objects.values_list("username", flat=True)) == ["second"]
    assert now(job).status == "done"


def test_a_job_that_keeps_killing_its_worker_fails_visibly():
    job = start(*[lambda run: expire_leases()] * MAX_CRASHES)
    assert all(run_job(job.pk) for _ in range(MAX_CRASHES))
    assert now(job).status == "failed"
    assert "died 3 times" in now(job).message


def test_a_cancelled_job_stops_at_its_next_report_and_can_be_retried(owner):
    def cancelled_meanwhile(run):
        control.cancel(job=run.job, user=owner)
        run.progress(0.5, "Half way")
        User.objects.create(username="too late")

    job = start(cancelled_meanwhile, lambda run: None, user=owner)
    run_job(job.pk)
    assert now(job).status == "cancelled"
    assert not User.objects.filter(username="too late").exists()
    control.retry(job=job, user=owner)
    assert run_job(job.pk)
    assert now(job).status == "done"


@pytest.mark.parametrize(
    ("error", "shown"), [(InputError("Row 7 is bad."), True), (ValueError("Row 7 is bad."), False)]
)
def test_only_an_input_errors_text_reaches_members(error, shown):
    def fail(run):
        raise error

    job = start(fail)
    run_job(job.pk)
    assert now(job).status == "failed"
    assert ("Row 7" in now(job).message) is shown


def test_of_coalesced_jobs_one_runs_and_one_waits():
    def start_more(run):
        waiting = {SINGLE.start("Work", n=1).pk for _ in range(3)}
        return {"waiting": len(waiting), "ran": run_job(waiting.pop())}

    job = start(start_more, kind=SINGLE, n=1)
    assert SINGLE.start("Work", n=2) != job
    run_job(job.pk)
    assert now(job).result == {"waiting": 1, "ran": False}


@pytest.mark.parametrize("lane", Lane)
def test_a_busy_project_leaves_a_thread_of_each_lane_for_the_others(lane):
    busy, other = bare_project("busy"), bare_project("other")
    jobs = [IN_LANE[lane].start("Work", project=busy) for _ in range(THREADS[lane])]
    running = [job for job in jobs if runner._claim(job.pk, awaited=False)]
    assert 0 < len(running) < THREADS[lane]
    assert run_job(start(lambda run: None, kind=IN_LANE[lane], project=other).pk)


def test_a_command_does_not_wait_for_its_projects_long_spare_job():
    project = bare_project("busy")
    long, wanted = (IN_LANE[Lane.SPARE].start("Work", project=project) for _ in range(2))

    def meanwhile(run):
        by_a_worker = run_job(wanted.pk)
        finish(Job.objects.filter(pk=wanted.pk))
        return {"by a worker": by_a_worker, "by a command": now(wanted).status}

    steps[:] = [meanwhile, lambda run: None]
    run_job(long.pk)
    assert now(long).result == {"by a worker": False, "by a command": "done"}

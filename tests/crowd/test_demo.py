import pytest

from flockstep_crowd.demo import build
from flockstep_crowd.models import Study
from flockstep_features.models import Feature
from flockstep_platform.jobs import control
from flockstep_platform.jobs.runner import finish
from flockstep_platform.models import Job, Project, User
from flockstep_platform.signals import demo_requested


@pytest.mark.django_db
def test_the_demo_resumes_after_a_failure_and_is_marked_as_simulated(
    monkeypatch, client, client_of
):
    admin = User.objects.create_superuser("admin")
    monkeypatch.setattr(build, "PICTURES", 30)
    answer, calls = build.answer, iter(range(10**6))

    def fail_once_in_mid_study(**reply):
        if next(calls) == 110:
            raise OSError("the disk is full")
        return answer(**reply)

    monkeypatch.setattr(build, "answer", fail_once_in_mid_study)
    demo_requested.send(None)
    demo = Job.objects.filter(kind="picture-demo")
    finish(demo)
    assert demo.get().status == "failed"
    unfinished = Study.objects.get(simulated=True)
    dashboard = client_of(admin).get(unfinished.get_absolute_url()).text
    assert "still at work" in dashboard and unfinished.key not in dashboard
    control.retry(job=demo.get(), user=admin)
    finish(demo)
    finish(Job.objects.filter(kind="tally"))

    project = Project.objects.get(is_demo=True)
    simulated, open_study = Study.objects.order_by("-simulated")
    assert (simulated.status, simulated.joined, open_study.status) == ("finished", 8, "open")
    assert all(question.cluster for question in simulated.questions.all())
    credits = Feature.objects.filter(project=project).values_list("credit", flat=True)
    assert len(credits) == 6 and all("Simulated" in credit for credit in credits)
    for path in ("", "board/", "people/", "results/"):
        assert (
            "No people took part" in client_of(admin).get(simulated.get_absolute_url() + path).text
        )
    assert client.get(simulated.join_path).status_code == 404
    assert client.get(open_study.join_path).status_code == 200

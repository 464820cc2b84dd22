from flockstep_crowd.models import Study
from flockstep_crowd.studies.lifecycle import set_status
from flockstep_crowd.studies.slots import request_tally
from flockstep_platform.jobs.runner import finish
from flockstep_platform.models import Job
from tests.crowd.cast import fruit, ok


def is_partial(study):
    finish(Job.objects.filter(kind="tally"))
    return study.record.questions.get().feature.partial


def test_finishing_makes_answers_complete_though_none_has_changed(start):
    study = start()
    study.ask()
    study.join().label(most=10)
    request_tally(study.record)
    assert is_partial(study)
    set_status(study=study.record, status=Study.Status.FINISHED)
    assert not is_partial(study)


def test_answers_are_complete_once_the_budget_is_spent(start):
    study = start(budget=10)
    study.ask()
    study.join().label()
    assert not is_partial(study)


def test_an_acceptance_is_marked_as_provisional_until_the_answers_are_complete(
    start, client_of, owner
):
    study = start(fruit(120), machine_votes=False)
    study.ask()
    study.join().label(most=100)

    def marks():
        finish(Job.objects.filter(kind__in=["tally", "judge"]))
        feature = study.record.questions.get().feature
        told = ok(study.api.get(f"/api/projects/{study.project.slug}/features/{feature.pk}/"))
        assert told["status"] == "accepted"
        pages = [study.page, feature.get_absolute_url(), f"/p/{study.project.slug}/features/"]
        return {
            told["provisional"],
            *("provisional" in client_of(owner).get(p).text for p in pages),
        }

    request_tally(study.record)
    assert marks() == {True}
    set_status(study=study.record, status=Study.Status.FINISHED)
    assert marks() == {False}

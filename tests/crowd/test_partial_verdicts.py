from flockstep_crowd.models import Study
from flockstep_crowd.studies.lifecycle import set_status
from flockstep_crowd.studies.slots import request_tally
from flockstep_platform.jobs.runner import finish
from flockstep_platform.models import Job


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

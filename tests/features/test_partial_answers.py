import pytest

from flockstep.tables.schema import Kind
from flockstep_features.judging import verdicts
from flockstep_features.models import Feature, Origin
from flockstep_features.submitting.submissions import submit_column
from flockstep_platform.jobs.runner import finish
from flockstep_platform.projects.store import stage_column
from tests.support.tables import houses

TABLE = houses()
BIG, NOISE = TABLE["width"] * TABLE["depth"] > 150, TABLE["noise"] > 0


def offer(project, values, *, partial, name="Big?"):
    old = project.columns.filter(name=name).first()
    column = stage_column(project, values, kind=Kind.BOOLEAN, name=name, replacing=old)
    column.save()
    return submit_column(column=column, origin=Origin.CROWD, credit="Study", partial=partial)


def verdict(project, values, **options):
    feature = offer(project, values, **options)
    finish(project.jobs.filter(kind="judge"))
    return Feature.objects.get(pk=feature.pk).status


@pytest.mark.parametrize(("reviewed", "status"), [(False, "declined"), (True, "accepted")])
def test_a_lucky_start_is_undone_unless_a_reviewer_has_decided(project, reviewed, status):
    assert verdict(project, BIG, partial=True) == "accepted"
    project.features.filter(name="Big?").update(reviewed=reviewed)
    assert verdict(project, NOISE, partial=True) == "accepted"
    assert verdict(project, NOISE, partial=False) == status


def test_a_real_question_is_confirmed_once_and_not_ousted_by_a_later_copy(project):
    assert verdict(project, BIG, partial=True) == "accepted"
    verdict(project, BIG, partial=False, name="Large?")
    project.features.filter(name="Large?").update(status="accepted", reviewed=True)
    assert verdict(project, BIG, partial=False) == "accepted"
    assert verdict(project, NOISE, partial=True) == "accepted"
    assert verdict(project, NOISE, partial=False) == "accepted"


def test_only_complete_answers_get_a_second_look(project):
    assert verdict(project, NOISE, partial=True) == "declined"
    assert not project.features.pooled().exists()
    assert verdict(project, NOISE, partial=False) == "declined"
    assert project.features.pooled().get().name == "Big?"


def test_a_verdict_that_the_complete_answers_overtake_is_dropped(project, monkeypatch):
    judge = verdicts.judge

    def overtaken(**arguments):
        monkeypatch.setattr(verdicts, "judge", judge)
        found = judge(**arguments)
        offer(project, NOISE, partial=False)
        return found

    monkeypatch.setattr(verdicts, "judge", overtaken)
    assert verdict(project, BIG, partial=True) == "declined"

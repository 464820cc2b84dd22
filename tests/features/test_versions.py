"""Which submissions are versions of one feature, and what a new version displaces."""

from flockstep_features.models import Feature
from flockstep_features.review.decisions import review_queue
from flockstep_features.stored.versions import history
from flockstep_features.submitting.submissions import submit_source
from tests.support.features import judged
from tests.support.tables import AREA

UNNAMED = "from flockstep import Feature\nfeature = Feature('noise', lambda s: {})\n"


def test_typos_leave_a_held_feature_its_name_and_its_place_in_the_queue(project, contributor):
    held = judged(project, AREA, author=contributor)
    Feature.objects.filter(pk=held.pk).update(status="held")
    typo = judged(project, AREA + "(", author=contributor, previous=held)
    worse = judged(project, AREA + "((", author=contributor, previous=typo)
    assert (worse.name, worse.status, worse.version) == ("Area", "invalid", 3)
    assert list(review_queue(project)) == [held]
    assert set(project.features.filter(origin="code").listed()) == {held, worse}
    assert submit_source(project=project, source=AREA, author=contributor, previous=worse) == held

    mended = judged(project, AREA + "# mended\n", author=contributor, previous=held)
    assert [version.feature for version in history(held)] == [mended, worse, typo, held]
    assert list(project.features.filter(origin="code").listed()) == [mended]


def test_an_edit_keeps_the_name_that_came_from_a_file(project, contributor):
    first = judged(project, UNNAMED.format("s"), author=contributor, name="static")
    assert (
        judged(project, UNNAMED.format("-s"), author=contributor, previous=first).name == "static"
    )


def test_unrelated_files_are_not_versions_of_each_other(project, contributor):
    sent = [
        judged(project, source, author=contributor, name=name)
        for source, name in [
            ("def (:", ""),
            ("import nothing", ""),
            ("1 +", "feature"),
            ("2 +", "feature"),
            (UNNAMED.format("s"), ""),
            (UNNAMED.format("s > 0"), ""),
        ]
    ]
    assert [feature.version for feature in sent] == [1] * 6
    assert project.features.filter(origin="code").listed().count() == 6


def test_a_mended_file_follows_its_broken_self(project, contributor):
    broken = judged(project, UNNAMED.format("s +"), author=contributor, name="static")
    assert (
        judged(project, UNNAMED.format("s"), author=contributor, name="static").previous == broken
    )


def test_an_accepted_version_that_is_sent_again_is_itself(project, contributor):
    accepted = judged(project, AREA, author=contributor, credit="dan")
    later = judged(project, AREA + "# tidied\n", author=contributor, credit="dan")
    assert (accepted.status, later.version) == ("accepted", 2)
    for options in ({"credit": "dan"}, {"previous": later}):
        assert (
            submit_source(project=project, source=AREA, author=contributor, **options) == accepted
        )


def test_a_fork_of_ones_own_feature_is_another_feature(project, contributor, client_of, run_jobs):
    own = judged(project, AREA, author=contributor)
    address = f"/p/houses/features/new/?from={own.pk}&fork"
    client_of(contributor).post(address, {"source": AREA + "# another\n"})
    run_jobs()
    fork = project.features.get(forked_from=own)
    assert (fork.version, fork.previous, fork.status) == (1, None, "declined")
    assert Feature.objects.get(pk=own.pk).latest

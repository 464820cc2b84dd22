"""What is built on a flagged column shares its fate."""

import pytest

from flockstep_features.models import Suggestion
from flockstep_features.review.decisions import (
    decide,
    retire_proposed,
    review_queue,
)
from flockstep_features.scout.services import search_if_due, searches
from flockstep_features.stored.changes import propose_prunings
from tests.support.features import judged
from tests.support.rides import FARE, rides
from tests.support.tables import feature_source


@pytest.fixture
def built(make_project, run_jobs):
    project = make_project(rides())
    run_jobs()
    distance, fare = project.features.get(name="distance"), judged(project, FARE)
    assert (list(review_queue(project).exclude(leak_concern="")), fare.status) == (
        [distance],
        "accepted",
    )
    return project, distance, fare


def test_scout_searches_again_once_a_leak_is_retired(built, reviewer, settings):
    project, distance, _ = built
    settings.SCOUT_UNASKED = True
    search_if_due(project)
    searches(project).update(status="done")
    decide(feature=distance, decision="retire", reason="Measured afterwards", reviewer=reviewer)
    assert [job.status for job in searches(project)] == ["done", "queued"]


def test_readers_are_held_when_their_column_is_retired_as_a_leak(built, reviewer):
    project, distance, fare = built
    for name in ("distance", "rate"):
        Suggestion.objects.create(
            project=project, name=name, inputs=[name], readable=True, data_version=project.version
        )
    decide(feature=distance, decision="retire", reason="Measured afterwards", reviewer=reviewer)
    assert [f.name for f in project.features.accepted()] == ["rate"]
    assert list(review_queue(project)) == [fare]
    event = project.events.get(feature=fare, action="held")
    assert event.actor == reviewer and "as a leak: Measured afterwards" in event.reason
    assert [one.name for one in project.suggestions.all()] == ["rate"]

    decide(feature=fare, decision="accept", reason="It is quoted first", reviewer=reviewer)
    assert not review_queue(project)


def test_no_new_reader_brings_a_retired_leak_back(built, reviewer):
    project, distance, _ = built
    decide(feature=distance, decision="retire", reason="Measured afterwards", reviewer=reviewer)
    far = judged(project, feature_source("distance", "lambda d: d > 12"))
    assert far.status == "held" and "then retired" in far.message


@pytest.mark.parametrize("how", ["pruned", "replaced"])
def test_a_pruning_or_a_replacement_leaves_the_question_open(built, reviewer, how):
    project, distance, fare = built
    if how == "pruned":
        propose_prunings(project=project, reasons={distance.pk: "Fare covers it."})
        retire_proposed(project=project, features=[distance.pk], reason="Tidy", reviewer=reviewer)
        readers = [fare]
    else:
        miles = judged(project, feature_source("distance", "lambda d: d / 1.6", "Miles"))
        decide(feature=miles, decision="accept", reason="Ours", reviewer=None, replaces=distance)
        readers = [fare, miles]
    assert list(project.features.accepted().exclude(leak_concern="")) == readers

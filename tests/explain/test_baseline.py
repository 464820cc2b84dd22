"""Standing in for a column of the baseline is no improvement, and earns no credit."""

from importlib import import_module
from types import SimpleNamespace

import pytest
from django.apps import apps
from django.db import connection

from flockstep_explain.leaderboard.contributors import list_contributors
from flockstep_explain.leaderboard.standings import load_standings
from flockstep_features.job_kinds import JUDGE
from flockstep_features.review.decisions import Decision, decide
from flockstep_features.stored.changes import propose_prunings
from flockstep_platform.jobs.runner import finish
from tests.support.features import judged
from tests.support.tables import AREA, feature_source

NARROWNESS = feature_source("width", "lambda width: -width", "Narrowness")


@pytest.fixture
def project(make_project):
    return make_project()


def review(feature, decision, **more):
    decide(feature=feature, decision=decision, reason="Clearer", reviewer=None, **more)


def shares(project):
    return [one.share for one in list_contributors(project)]


@pytest.mark.parametrize("in_one_step", [True, False])
def test_a_replacement_takes_the_originals_place(project, run_jobs, in_one_step):
    narrowness, width = judged(project, NARROWNESS), project.features.get(name="width")
    review(narrowness, Decision.ACCEPT, replaces=width if in_one_step else None)
    if not in_one_step:
        review(width, Decision.RETIRE)
    run_jobs()
    assert load_standings(project).headline.change.value == 0
    assert shares(project) == []


def test_a_stored_replacement_is_moved_into_the_baseline(project, run_jobs):
    narrowness = judged(project, NARROWNESS)
    review(narrowness, Decision.ACCEPT, replaces=narrowness.twin)
    project.features.filter(pk=narrowness.pk).update(baseline=False)
    run_jobs()
    assert load_standings(project).headline.change.value > 0.1
    migration = import_module("flockstep_features.migrations.0003_replacements_join_the_baseline")
    migration.move_replacements(apps, SimpleNamespace(connection=connection))
    run_jobs()
    assert load_standings(project).headline.change.value == 0


def test_a_pruned_column_still_counts_but_one_that_is_ruled_out_does_not(project, run_jobs):
    run_jobs()
    before = load_standings(project).headline.baseline.value
    width, depth = (project.features.get(name=name) for name in ("width", "depth"))
    propose_prunings(project=project, reasons={width.pk: "Other features now cover it."})
    review(width, Decision.RETIRE)
    run_jobs()
    assert load_standings(project).headline.baseline.value == before
    propose_prunings(project=project, reasons={})
    review(depth, Decision.RETIRE)
    run_jobs()
    assert load_standings(project).headline.baseline.value < before - 0.1


def test_no_share_goes_to_someone_with_nothing_in_the_model(make_project, run_jobs):
    project = make_project(baseline=("width", "age"))
    assert judged(project, NARROWNESS).status == "declined"
    run_jobs()
    assert shares(project) == [0]
    area = judged(project, AREA)
    run_jobs()
    assert shares(project) == [1]
    review(area, Decision.RETIRE)
    assert shares(project) == [0]  # at once, before any refit


def test_a_proposed_pruning_never_stands_beside_a_clear_gain(project, run_jobs):
    width = project.features.get(name="width")
    propose_prunings(project=project, reasons={width.pk: "Other features now cover it."})
    finish(project.jobs.filter(kind__in=[JUDGE.name, "score-features"]))
    entry = load_standings(project).entry_of(width.pk)
    assert entry.measures.gain.low > 0
    assert entry.flags == []

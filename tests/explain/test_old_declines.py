"""An acceptance rescores only the newest declines. The others follow in spare time, or if asked."""

import numpy as np
import pytest

from flockstep_explain.job_kinds import REFIT, SCORE, SPARE_RESCORE
from flockstep_explain.leaderboard.jobs import refresh
from flockstep_explain.leaderboard.standings import load_standings
from flockstep_features.judging import second_look
from flockstep_features.models import Status
from flockstep_platform.jobs.runner import finish, run_job
from tests.explain.test_leaderboard_jobs import add_column, leaderboard, offer, stale_names

NAMES = ["first", "second", "third"]


@pytest.fixture
def accepted_after_declines(project, monkeypatch):
    monkeypatch.setattr(refresh, "RECENT_DECLINES", 1)
    for name, values in zip(NAMES, np.random.default_rng(7).random((3, 400)), strict=True):
        add_column(project, name, values)
        assert offer(project, name).status == Status.DECLINED
    finish(project.jobs.filter(kind=SCORE.name))
    assert not stale_names(project)
    assert offer(project, "width").status == Status.ACCEPTED
    finish(project.jobs.filter(kind=SCORE.name))


def test_old_declines_are_marked_and_give_way_to_other_work(project, accepted_after_declines):
    assert stale_names(project) == {"first", "second"}
    assert not load_standings(project).model_is_stale

    assert project.jobs.filter(kind=REFIT.name, status="queued").exists()
    run_job(project.jobs.get(kind=SPARE_RESCORE.name).pk)
    assert stale_names(project) == {"first"}
    finish(project.jobs.filter(kind=SPARE_RESCORE.name))
    assert not stale_names(project)


def test_the_command_never_prints_a_stale_score(project, accepted_after_declines):
    printed = leaderboard(project, "--json")
    assert {row["name"] for row in printed["features"]} > set(NAMES)
    assert not printed["stale"]
    assert not stale_names(project)


def test_the_second_look_takes_only_the_newest_declines(project, monkeypatch):
    pools = []
    monkeypatch.setattr(second_look, "LARGEST_BATCH", 2)
    monkeypatch.setattr(second_look.verdicts, "reconsider", lambda **a: pools.append(a["pool"]))
    for name, values in zip(NAMES, np.random.default_rng(7).random((3, 400)), strict=True):
        add_column(project, name, values)
        offer(project, name)
    finish(project.jobs.filter(kind="second-look"))
    assert [[feature.name for feature in pool] for pool in pools] == [["second", "third"]]

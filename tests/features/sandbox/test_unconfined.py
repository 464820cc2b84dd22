import os
import subprocess
import sys
import time

import pandas as pd
import pytest
from django.core.management import call_command

from flockstep.checks import confined
from flockstep.checks.limits import Limits
from flockstep.errors import FeatureError, InputError
from flockstep_explain.releases.services import start_release
from flockstep_features.job_kinds import CATCH_UP, JUDGE, SECOND_LOOK
from flockstep_features.sandbox import plain
from flockstep_features.sandbox.plain import with_plain_child
from flockstep_features.submitting.submissions import submit_source
from flockstep_platform import unconfined
from flockstep_platform.jobs import unconfined_workers
from flockstep_platform.jobs.queue import Lane, task_of
from tests.support.features import judged
from tests.support.server import environment
from tests.support.tables import AREA


def test_without_fork_landlock_or_seccomp_code_runs_only_when_asked(tmp_path):
    pd.DataFrame({"age": range(60), "price": range(60)}).to_csv(tmp_path / "t.csv", index=False)
    (tmp_path / "f.py").write_text(
        "from flockstep import Feature\nprint('hello')\nf = Feature('age', lambda age: age * 2)"
    )

    def values(*options):
        files = [tmp_path / "t.csv", tmp_path / "f.py", "--out", tmp_path / "out"]
        program = [sys.executable, "-m", "tests.support.old_kernel"]
        return subprocess.run(
            [*program, "values", *files, "--target", "price", *options],
            env=environment(tmp_path / "home"),
            capture_output=True,
            text=True,
        )

    refused = values()
    assert refused.returncode == 1
    assert "Function not implemented" in refused.stderr and "--unconfined" in refused.stderr
    assert "hello" not in refused.stderr

    assert "| hello" in values("--unconfined").stderr
    assert list(pd.read_csv(tmp_path / "out" / "1.csv").iloc[:, 0]) == list(range(0, 120, 2))


@pytest.mark.parametrize(
    ("act", "message", "line"),
    [
        ("sum(range(10**14))", "time limit of 1 seconds", 3),  # native code, holding the GIL
        ("os._exit(3)", "exit code 3", None),
        ("ctypes.string_at(0)", "crashed the interpreter", 3),
    ],
)
def test_a_plain_child_that_ends_badly_is_explained(act, message, line, monkeypatch):
    monkeypatch.setenv("FLOCKSTEP_SECRET_KEY", "canary")
    source = (
        "import ctypes, os\n"
        "print(os.read(0, 1), ctypes.CDLL(None).getenv(b'FLOCKSTEP_SECRET_KEY'))\n"
        f"{act}\n"
    )

    def work(child):
        with pytest.raises(FeatureError, match=message) as failure:
            confined.describe(child, source)
        return failure.value.line, child.printed

    assert with_plain_child(source, Limits(seconds=1), work) == (line, "b'' 0\n")


def test_a_plain_child_that_cannot_start_says_why(monkeypatch):
    monkeypatch.setattr(plain, "MAIN", "no_such_module")
    with pytest.raises(InputError, match="No module named no_such_module"):
        with_plain_child("", Limits(), print)


def test_pages_are_marked_while_any_worker_is_unconfined(project, contributor, client_of):
    def is_marked():
        unconfined_workers._last_seen.cache_clear()
        page = client_of(contributor).get(project.get_absolute_url())
        return "Features run unconfined" in page.text

    unconfined_workers.report_if_unconfined()
    assert not is_marked()
    with unconfined.unconfined_if(True):
        assert is_marked()
        unconfined_workers.report_if_unconfined()
    assert unconfined.VARIABLE not in os.environ
    assert is_marked()  # by a web server that is not unconfined itself
    task_of(Lane.QUICK).huey.put(unconfined_workers.KEY, time.time() - 61)
    assert not is_marked()


@pytest.mark.parametrize("command", ["leaderboard", "release"])
def test_an_unconfined_command_leaves_other_peoples_code_waiting(
    project, contributor, command, tmp_path, capsys
):
    source = f"open({str(tmp_path / 'ran')!r}, 'w')"
    pending = submit_source(project=project, source=source, author=contributor, name="Theirs")
    upgrade = CATCH_UP.start("Upgrading", project=project, recompute=True)
    look = SECOND_LOOK.start("Looking again", project=project)
    options = ["--quick", "--out", tmp_path / "release"] if command == "release" else []
    call_command(command, project.slug, "--unconfined", *options)
    assert not (tmp_path / "ran").exists()
    status = dict(project.jobs.values_list("pk", "status"))
    assert [status[pk] for pk in (pending.job_id, look.pk)] == ["queued", "queued"]
    assert status[upgrade.pk] == "done"
    assert capsys.readouterr().err.count("Judging Theirs: left for a worker") == 1


def test_retiring_a_feature_does_not_run_its_code(project):
    feature = judged(project, AREA)
    feature.job = JUDGE.start("Judging it again", project=project, feature_id=feature.pk)
    feature.save()
    call_command("decide", project.slug, feature.name, "retire", "--reason=Unsafe", "--unconfined")
    assert feature.judging().get().status == "queued"


def test_a_failed_upgrade_stops_releases_until_a_command_tries_it_again(project, owner):
    upgrade = CATCH_UP.start("Upgrading", project=project, recompute=True)
    project.jobs.filter(pk=upgrade.pk).update(status="failed")
    with pytest.raises(InputError, match="upgrade stopped"):
        start_release(project=project, user=owner)
    call_command("versions", project.slug)
    upgrade.refresh_from_db()
    assert upgrade.status == "done"
    assert start_release(project=project, user=owner).status == "queued"

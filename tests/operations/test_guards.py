"""What stands between strangers and a deployment."""

import itertools
import re

import pytest
from django.core import mail
from django.core.cache import cache
from django.core.management import call_command
from django.test import Client, RequestFactory
from rest_framework.test import APIClient

from flockstep.errors import InputError
from flockstep_crowd.people.joining import MOST_FROM_ONE_ADDRESS
from flockstep_features.submitting import submissions
from flockstep_platform.accounts.recovery import MOST_MAILS, ForgotPassword
from flockstep_platform.models import User
from tests.crowd.cast import Running
from tests.support.server import flockstep
from tests.support.tables import AREA

NEW_PASSWORD = {"new_password1": "a new long password", "new_password2": "a new long password"}


@pytest.fixture(autouse=True)
def nobody_has_been_counted():
    cache.clear()
    yield
    cache.clear()


def sign_in(name, password, address="127.0.0.1"):
    form = {"username": name, "password": password}
    return Client(REMOTE_ADDR=address).post("/sign-in/", form).status_code


def follow_reset(link):
    client = Client()
    form = client.get(link)
    return form.status_code == 302 and client.post(form.url, NEW_PASSWORD).status_code == 302


def test_guessing_locks_out_one_name_at_one_address(owner, reviewer):
    assert [sign_in("owner", "guess") for _ in range(10)] == [200] * 9 + [429]
    assert sign_in("owner", "owner") == 429
    assert sign_in("reviewer", "reviewer") == 302  # at the next desk
    assert sign_in("owner", "owner", "127.0.0.2") == 302


def test_a_reset_link_needs_no_mail_works_once_and_ends_a_lockout(owner, client_of, capsys):
    old_session = client_of(owner)
    for _ in range(10):
        sign_in("owner", "guess")
    call_command("resetpassword", "OWNER")
    link = re.search(r"/reset/\S+", capsys.readouterr().out)[0]
    assert (follow_reset(link), follow_reset(link)) == (True, False)
    assert sign_in("owner", "a new long password") == 302
    assert old_session.get("/account/").status_code == 302


def test_the_servers_owner_can_hand_out_a_reset_link(owner, client_of):
    client = client_of(User.objects.create_superuser("first"))
    page = client.post("/people/", {"username": "owner"}, follow=True)
    assert follow_reset(re.search(r'/reset/[^"]+', page.text)[0])


def test_reset_mail_goes_to_known_addresses_and_cannot_flood_them(owner):
    def ask(address):
        request = RequestFactory().post("/", {"email": address})
        request._dont_enforce_csrf_checks = True
        return ForgotPassword.as_view(http_method_names=["post"])(request).url

    User.objects.update(email="owner@example.org")
    assert ask("nobody@example.org") == ask("owner@example.org")
    [message] = mail.outbox
    assert follow_reset(re.search(r"/reset/\S+", message.body)[0])
    with pytest.raises(InputError, match="Too many"):
        for _ in range(MOST_MAILS):
            ask("owner@example.org")


def test_a_lecture_hall_can_join_from_one_address_but_a_script_cannot_go_on(project, owner, api_of):
    study, api = Running(api_of(owner), project), APIClient()
    path = f"/api/join/{study.key}/"
    assert MOST_FROM_ONE_ADDRESS >= 500
    assert {api.post(path).status_code for _ in range(MOST_FROM_ONE_ADDRESS)} == {201}
    assert "Too many" in api.post(path, headers={"X-Forwarded-For": "127.0.0.3"}).json()["detail"]
    assert "Too many" in api.post(f"/s/{study.key}/").text
    assert api.post(path, REMOTE_ADDR="127.0.0.2").status_code == 201


def test_the_limit_on_submissions_is_per_account(
    project, contributor, reviewer, api_of, monkeypatch
):
    versions = itertools.count()

    def submit(user, path):
        body = {"source": f"{AREA}# version {next(versions)}"}
        return api_of(user).post(f"/api/projects/houses/{path}/", body).status_code

    monkeypatch.setattr(submissions, "MAX_RUNS_PER_HOUR", 2)
    statuses = [submit(contributor, path) for path in ("features", "dry-runs") * 2]
    assert statuses == [202, 202, 400, 400]
    assert submit(reviewer, "features") == 202


@pytest.mark.parametrize("body", ["[" * 100_000, f'"{"x" * 3_000_000}"'], ids=["deep", "long"])
def test_an_outsized_body_is_refused(project, owner, api_of, body):
    path = f"/api/join/{Running(api_of(owner), project).key}/"
    assert Client().post(path, body, "application/json").status_code == 400


def test_the_deployed_settings_pass_djangos_checks(tmp_path):
    url = "https://flockstep.example.org"
    done = flockstep(tmp_path, "check", "--deploy", "--fail-level", "WARNING", FLOCKSTEP_URL=url)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize(
    "setting", [{"FLOCKSTEP_URL": "flockstep.example.org"}, {"DATABASE_URL": "mysql:///flockstep"}]
)
def test_a_bad_setting_is_named(tmp_path, setting):
    done = flockstep(tmp_path, "worker", **setting)
    assert (done.returncode, done.stderr.split()[:2]) == (1, ["Error:", *setting])

"""Removals and demotions hold, and a new link or token is shown once."""

import re

import pytest
from django.contrib.sessions.models import Session
from django.test import Client

from flockstep_platform.access import role_in
from flockstep_platform.accounts.invitations import invite
from flockstep_platform.accounts.recovery import reset_path
from flockstep_platform.models import Invitation, Role, User
from flockstep_platform.projects.team import change_role
from flockstep_platform.web.secrets import COOKIE
from tests.platform.test_accounts import sign_up

SETTINGS = "/p/houses/settings/"
NEW_PASSWORD = {"new_password1": "a new long password", "new_password2": "a new long password"}


def test_a_removed_member_gets_back_by_no_link_under_no_name(
    project, make_project, owner, contributor, client_of, api_of
):
    links = [invite(project=project, role=role, reusable=True) for role in Role]
    elsewhere = invite(project=make_project(), role=Role.CONTRIBUTOR)
    member = project.memberships.get(user=contributor)
    api_of(owner).delete(f"/api/projects/houses/members/{member.pk}/")
    for link in links:
        assert client_of(contributor).post(link).status_code == 404
        assert sign_up(link, "alias").status_code == 404
    assert role_in(contributor, project) is None
    assert Client().get(elsewhere).status_code == 200
    client_of(contributor).post(invite(project=project, role=Role.REVIEWER))
    assert role_in(contributor, project) == Role.REVIEWER


@pytest.mark.parametrize(
    ("before", "after", "left"),
    [
        (Role.OWNER, Role.REVIEWER, {"contributor", "reviewer"}),
        (Role.OWNER, Role.CONTRIBUTOR, {"contributor"}),
        (Role.CONTRIBUTOR, Role.REVIEWER, set(Role.values)),
        (Role.REVIEWER, Role.REVIEWER, set(Role.values)),
    ],
)
def test_only_a_demotion_revokes_the_links_to_higher_roles(project, reviewer, before, after, left):
    membership = project.memberships.get(user=reviewer)
    change_role(membership=membership, role=before)
    for role in Role:
        invite(project=project, role=role)
    assert change_role(membership=membership, role=after) == 3 - len(left)
    assert set(project.invitations.values_list("role", flat=True)) == left


@pytest.mark.parametrize("role", Role.values)
def test_an_owner_changes_a_role_through_the_api(project, owner, reviewer, api_of, role):
    member = project.memberships.get(user=reviewer)
    response = api_of(owner).put(f"/api/projects/houses/members/{member.pk}/", {"role": role})
    assert (response.status_code, response.json()["role"]) == (200, role)
    assert role_in(reviewer, project) == role


@pytest.mark.parametrize(
    ("action", "form", "page", "secret"),
    [
        ("/p/houses/invitations/", {"role": "owner", "days": 7}, SETTINGS, r"/invitation/[\w-]+"),
        ("/account/", {"name": "CI"}, "/account/", r"fs_[\w-]{40,}"),
        ("/people/", {"username": "owner"}, "/people/", r"/reset/\w+/[\w-]+"),
    ],
)
def test_a_secret_is_shown_once_on_a_page_that_can_be_reloaded(
    project, client_of, action, form, page, secret
):
    client, other = (client_of(User.objects.create_superuser(name)) for name in ("a", "b"))
    assert client.post(action, form).url == page
    other.cookies[COOKIE] = client.cookies[COOKIE].value
    assert not re.search(secret, other.get(page).text)
    assert not re.search(secret, str([one.get_decoded() for one in Session.objects.all()]))
    shown = client.get(page)
    assert re.search(secret, shown.text) and "no-store" in shown["Cache-Control"]
    assert not re.search(secret, client.get(page).text)


def test_a_refused_invitation_returns_to_the_settings(project, owner, client_of):
    form, came_from = {"role": "owner", "days": 900}, {"Referer": SETTINGS}
    page = client_of(owner).post("/p/houses/invitations/", form, headers=came_from, follow=True)
    assert (page.request["PATH_INFO"], "from 1 to 90 days" in page.text) == (SETTINGS, True)
    assert not Invitation.objects.exists()


def test_a_reset_revokes_that_persons_tokens_when_it_is_completed(owner, reviewer, api_of):
    apis, client = [api_of(owner), api_of(reviewer)], Client()
    form = client.get(reset_path(owner)).url
    client.post(form, {"new_password1": "short", "new_password2": "short"})
    assert [api.get("/api/projects/").status_code for api in apis] == [200, 200]
    client.post(form, NEW_PASSWORD)
    assert [api.get("/api/projects/").status_code for api in apis] == [401, 200]


@pytest.mark.parametrize(("choice", "status"), [({}, 401), ({"keep_tokens": "on"}, 200)])
def test_changing_a_password_revokes_tokens_unless_told(owner, api_of, client_of, choice, status):
    api = api_of(owner)
    client_of(owner).post("/account/password/", {"old_password": "owner", **NEW_PASSWORD, **choice})
    assert api.get("/api/projects/").status_code == status

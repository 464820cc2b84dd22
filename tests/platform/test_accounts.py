import re
from datetime import timedelta

import pytest
from django.conf import settings
from django.test import Client
from django.utils import timezone
from rest_framework.test import APIClient

from flockstep_platform.access import role_in
from flockstep_platform.accounts.invitations import invite, invite_first_owner
from flockstep_platform.models import ApiToken, Invitation, Role, User

pytestmark = pytest.mark.django_db


def sign_up(path, name, password="a long password"):
    return Client().post(path, {"username": name, "password1": password, "password2": password})


def test_the_first_owners_link_works_once():
    path = invite_first_owner()
    assert sign_up(path, "ada").status_code == 302
    assert sign_up(path, "eve").status_code == 404
    assert [(user.username, user.is_superuser) for user in User.objects.all()] == [("ada", True)]
    assert invite_first_owner() is None


def test_a_restart_replaces_the_first_owners_link():
    old, new = invite_first_owner(), invite_first_owner()
    assert (Client().get(old).status_code, Client().get(new).status_code) == (404, 200)


def test_a_weak_password_is_refused_and_the_link_survives():
    path = invite_first_owner()
    assert "too common" in sign_up(path, "ada", "password").text
    assert sign_up(path, "ada").status_code == 302


def test_looking_at_an_invitation_does_not_use_it(project, outsider, client_of):
    path = invite(project=project, role=Role.REVIEWER)
    client_of(outsider).get(path)
    assert role_in(outsider, project) is None
    client_of(outsider).post(path)
    assert role_in(outsider, project) == Role.REVIEWER


@pytest.mark.parametrize(("reusable", "second"), [(False, 404), (True, 302)])
def test_only_a_reusable_invitation_admits_a_second_person(project, reusable, second):
    path = invite(project=project, role=Role.CONTRIBUTOR, reusable=reusable)
    assert sign_up(path, "ada").status_code == 302
    assert sign_up(path, "bob").status_code == second
    assert not User.objects.get(username="ada").is_superuser


def test_an_invitation_expires(project):
    path = invite(project=project, role=Role.CONTRIBUTOR)
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    response = sign_up(path, "ada")
    assert response.status_code == 404
    assert "no longer works" in response.text


def test_an_owner_who_tries_their_own_invitation_stays_owner_and_keeps_it(
    project, owner, client_of
):
    path = invite(project=project, role=Role.CONTRIBUTOR)
    client_of(owner).post(path)
    assert role_in(owner, project) == Role.OWNER
    assert sign_up(path, "ada").status_code == 302


def test_a_token_is_stored_hashed_and_can_be_revoked(owner, client_of):
    client = client_of(owner)
    page = client.post("/account/", {"name": "CI"}, follow=True)
    secret = re.search(r'value="(fs_[^"]+)"', page.text)[1]
    assert secret not in str(list(ApiToken.objects.values()))
    assert secret not in client.get("/account/").text
    api = APIClient(headers={"Authorization": f"Bearer {secret}"})
    assert api.get("/api/projects/").status_code == 200
    client.post(f"/account/tokens/{ApiToken.objects.get().pk}/revoke/")
    assert api.get("/api/projects/").status_code == 401


def test_the_last_owner_cannot_leave(project, owner, api_of):
    url = f"/api/projects/houses/members/{project.memberships.get(user=owner).pk}/"
    for response in (api_of(owner).delete(url), api_of(owner).put(url, {"role": "reviewer"})):
        assert response.status_code == 400
        assert "only owner" in response.json()["detail"]


def test_the_defaults_are_safe():
    assert len(settings.SECRET_KEY) >= 50
    assert (settings.HOME / "secret-key").stat().st_mode & 0o077 == 0
    assert "*" not in settings.ALLOWED_HOSTS
    assert "default-src 'self'" in Client().get("/sign-in/")["Content-Security-Policy"]

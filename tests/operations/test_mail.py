"""A forgotten password, from a real server through a real mail server."""

import re

import requests

from tests.support.homes import migrated
from tests.support.mail import MailServer
from tests.support.server import serve

OLD, NEW = "the old long password", "the new long password"


class Visitor(requests.Session):
    def __init__(self):
        super().__init__()
        self.trust_env = False  # no proxy

    def send_form(self, address, **fields):
        page = self.get(address)
        return self.post(page.url, fields | {"csrfmiddlewaretoken": self.cookies["flockstep_csrf"]})


def test_a_reset_by_mail_ends_the_old_password_sessions_and_tokens(tmp_path):
    with (
        MailServer(tmp_path) as mail,
        serve(migrated(tmp_path / "home"), "--no-worker", **mail.settings) as server,
        Visitor() as before,
        Visitor() as after,
    ):
        account = {"username": "ada", "email": "ada@example.org"}
        before.send_form(server.first_owner_link, **account, password1=OLD, password2=OLD)
        token = re.search(r'"(fs_.+?)"', before.send_form(f"{server.url}/account/", name="CI").text)
        api = {
            "url": f"{server.url}/api/projects/",
            "headers": {"Authorization": f"Bearer {token[1]}"},
        }
        assert after.get(**api).status_code == 200

        for address in ("nobody@example.org", "ada@example.org"):
            assert after.send_form(f"{server.url}/forgot-password/", email=address).ok
        [message] = mail.messages
        assert message["To"] == "ada@example.org"
        link = re.search(rf"{server.url}/reset/\S+", message.get_content())[0]
        assert after.send_form(link, new_password1=NEW, new_password2=NEW).url == f"{server.url}/"

        assert after.get(**api).status_code == 401
        assert "has been used" in before.get(link).text
        assert "/sign-in/" in before.get(f"{server.url}/account/").url
        for password, path in [(OLD, "/sign-in/"), (NEW, "/")]:
            page = before.send_form(f"{server.url}/sign-in/", username="ada", password=password)
            assert page.url == server.url + path

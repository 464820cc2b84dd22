"""One real server for the tests of `Client`."""

import json
from dataclasses import dataclass

import pytest

from flockstep import Client
from tests.support.homes import migrated
from tests.support.server import flockstep, serve
from tests.support.tables import houses

ACCOUNTS = """
import json
from flockstep_platform.accounts.tokens import create_token
from flockstep_platform.models import Membership, Project, Role, User
users = [User.objects.create_user(name) for name in ("ann", "olga", "rex")]
for user, role in zip(users, (Role.CONTRIBUTOR, Role.OWNER)):
    Membership.objects.create(project=Project.objects.get(), user=user, role=role)
print(json.dumps({user.username: create_token(user=user, name="notebook") for user in users}))
"""


@dataclass(frozen=True)
class Site:
    """In Houses, Ann contributes, Olga is the owner and Rex is nobody."""

    url: str
    tokens: dict[str, str]

    def houses(self, name):
        return Client(f"{self.url}/p/houses/", self.tokens[name])

    def create(self, rows, **options):
        return Client.create(self.url, self.tokens["olga"], rows, **options)


@pytest.fixture(scope="package")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    houses(1_000).to_csv(data := folder / "houses.csv", index=False)
    home = migrated(folder / "home")
    flockstep(home, "create", "Houses", data, "--target", "price", "--baseline", "age,district")
    tokens = json.loads(flockstep(home, "shell", "--no-imports", "-c", ACCOUNTS).stdout)
    with serve(home) as server:
        yield Site(server.url, tokens)

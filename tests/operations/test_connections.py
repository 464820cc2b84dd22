"""What the web server lets in, before Django sees it."""

import resource
import socket
from contextlib import ExitStack, closing
from http.client import HTTPConnection

import pytest

from flockstep_platform.serving.admission import MOST_FROM_A_STRANGER
from tests.support.deployment import Deployment
from tests.support.homes import migrated

pytestmark = pytest.mark.database


@pytest.fixture(scope="module")
def deployment(tmp_path_factory):
    folder = tmp_path_factory.mktemp("connections")
    migrated(folder / "home")
    with Deployment(folder, workers=()) as running:
        yield running


def connect(deployment):
    return closing(HTTPConnection(deployment.address, timeout=20))


@pytest.mark.parametrize(
    "headers",
    [
        {},
        {"Authorization": "Bearer fs_unknown"},
        {"Cookie": f"flockstep_session={'a' * 32}"},
        {"Expect": "100-continue"},
    ],
)
def test_a_strangers_large_body_is_refused_before_it_is_sent(deployment, headers):
    with connect(deployment) as connection:
        connection.request("POST", "/api/projects/", None, headers | {"Content-Length": 10**9})
        response = connection.getresponse()
        assert (response.status, b"Sign in" in response.read()) == (401, True)


def test_a_strangers_chunks_are_cut_off(deployment):
    with connect(deployment) as connection, pytest.raises(ConnectionError):
        connection.request("POST", "/api/projects/", (bytes(2**20) for _ in range(100)))


def test_a_member_may_send_a_large_body(deployment):
    for headers in (
        {"Authorization": deployment.owner.authorization},
        {"Cookie": deployment.sign_in().cookie},
    ):
        with connect(deployment) as connection:
            connection.request("POST", "/health", bytes(2 * MOST_FROM_A_STRANGER), headers)
            assert connection.getresponse().status == 200


def test_a_lecture_halls_idle_connections_leave_room_for_more(deployment):
    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, 2000), hard))
    host, port = deployment.address.split(":")
    with ExitStack() as stack:
        for _ in range(1200):
            stack.enter_context(socket.create_connection((host, int(port))))
        connection = stack.enter_context(connect(deployment))
        connection.request("GET", "/health")
        assert connection.getresponse().status == 200

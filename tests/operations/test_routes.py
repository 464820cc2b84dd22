"""Every route, page and API alike, as each of six people."""

import pytest
from django.db import transaction
from django.test import Client

from flockstep_crowd.models import Participant
from flockstep_crowd.pages.participants import COOKIE
from flockstep_crowd.people.joining import token_of
from flockstep_platform.models import Membership, Project, Role, User
from tests.operations.routes import PARAMETER, ask_for_every_page, every_route, fill, parameters
from tests.operations.rules import ANYONE, PEOPLE, RULES, admitted
from tests.operations.world import MARKUP, our_models

NOT_OFFERED = 405


def methods(route):
    return ["GET", "POST", *(["PUT", "PATCH", "DELETE"] if route.startswith("api/") else [])]


def shape(route):
    return PARAMETER.sub("*", route).strip("/")


def client_for(person, **options):
    client = Client(raise_request_exception=False, **options)
    if person == "participant":
        token = token_of(Participant.objects.get(study__project__slug="birds"))
        client.cookies[COOKIE] = token
        client.defaults["HTTP_AUTHORIZATION"] = f"Participant {token}"
    elif person != "anonymous":
        client.force_login(User.objects.get(username=person))
    return client


def attempt(client, method, address):
    """The status, with a redirect to sign in as 401. Whatever the request changes is undone."""
    cookies = {name: cookie.value for name, cookie in client.cookies.items()}
    with transaction.atomic():
        response = client.generic(method, address)
        transaction.set_rollback(True)
    client.cookies.clear()
    client.cookies.load(cookies)
    return 401 if "/sign-in/?next=" in response.get("Location", "") else response.status_code


def test_every_route_has_a_stated_rule():
    assert {shape(route) for route in every_route()} == set(RULES)


def test_the_world_has_every_kind_of_record(world):
    lacking = [model.__name__ for model in our_models() if not model._base_manager.exists()]
    assert lacking == ["PendingFolder"]  # there is one only during an import


def test_every_route_admits_exactly_whom_its_rule_names(world):
    clients = {person: client_for(person) for person in PEOPLE}
    wrong = []
    for route, values in parameters().items():
        address, offered = fill(route, values), 0
        for method in methods(route):
            may = admitted(RULES[shape(route)], method)
            if may and attempt(clients[max(may, key=PEOPLE.index)], method, address) == NOT_OFFERED:
                continue
            offered += 1
            for person, client in clients.items():
                status = attempt(client, method, address)
                if person in may:
                    right = status <= 400  # the requests have no body
                elif person == "outsider" and "<str:slug>" in route:
                    right = status == 404  # as if the project did not exist
                else:
                    right = status in (401, 403, 404)
                if not right:
                    wrong.append(f"{method} {address} as {person}: {status}")
        assert offered, route
    assert not wrong, "\n".join(wrong)


def test_owning_one_project_opens_no_record_of_another(world):
    Membership.objects.create(
        project=Project.objects.get(slug="birds"),
        user=User.objects.get(username="outsider"),
        role=Role.OWNER,
    )
    client = client_for("outsider")
    for route, values in parameters().items():
        ids = [
            name for name in PARAMETER.findall(route) if f"<int:{name}>" in route and "_id" in name
        ]
        if "<str:slug>" in route and ids and values["slug"] == "houses":
            foreign = values | {"slug": "birds"}
            missing = foreign | dict.fromkeys(ids, 999_999)
            for method in methods(route):
                found, absent = (
                    attempt(client, method, fill(route, v)) for v in (foreign, missing)
                )
                assert found == absent, (method, route)


@pytest.mark.parametrize("odd", [{"int": 10**30}, {"int": 2**31}, {"str": "%00"}])
def test_an_odd_parameter_is_refused_without_a_crash(world, odd):
    [(kind, value)] = odd.items()
    client = client_for("owner")
    crashed = [
        (method, route, name)
        for route, values in parameters().items()
        for name in PARAMETER.findall(route)[-1:]
        if f"<{kind}:{name}>" in route
        for method in methods(route)
        if attempt(client, method, fill(route, values | {name: value})) >= 500
    ]
    assert crashed == []


def test_no_write_by_session_works_without_the_csrf_token(world):
    client = client_for("owner", enforce_csrf_checks=True)
    for route, values in parameters().items():
        if RULES[shape(route)] != ANYONE or not route.startswith("api/"):
            assert attempt(client, "POST", fill(route, values)) in (401, 403), route


def test_what_people_wrote_stays_text_on_every_page(world):
    pages = {
        address: response
        for address, response in ask_for_every_page(User.objects.get(username="owner")).items()
        if response.get("Content-Type", "").startswith("text/html") and not response.streaming
    }
    assert [address for address, page in pages.items() if MARKUP in page.text] == []
    assert sum("&lt;script&gt;" in page.text for page in pages.values()) > 15
    assert all("default-src" in page["Content-Security-Policy"] for page in pages.values())

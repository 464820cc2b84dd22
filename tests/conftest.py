"""The cast and the stage that all tests share."""

import gc
import itertools
import os
import signal
import uuid
from unittest import mock

import pytest
from django.db import connection
from django.test import Client
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers
from rest_framework.test import APIClient

from flockstep.compute.threads import core_count
from flockstep.tables.schema import Setup
from flockstep_platform.accounts.tokens import create_token
from flockstep_platform.jobs.runner import finish
from flockstep_platform.models import Job, Membership, Project, Role, User
from tests.support.homes import copy_new_database, migrated
from tests.support.server import ON_POSTGRES, serve
from tests.support.shortcuts import one_thread, small_pictures  # noqa: F401
from tests.support.tables import houses

SLOW_FOLDERS = {"browser": 0, "journeys": 1, "operations": 2, "kit": 3}
COSTLY_FIXTURES = ("site", "records_of_the_world")

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")
# Hypothesis also draws the literals of whichever of our modules are loaded. Its examples would
# then change with the order of the tests and with every edit, and no setting turns that off.
mock.patch.object(providers, "_get_local_constants", providers.Constants).start()


@pytest.hookimpl(wrapper=True)
def pytest_collection_modifyitems(items):
    """`-m database` picks the tests that are worth running again on PostgreSQL.

    Tests that share a costly fixture go to one process, and the slow folders are handed out first.
    """
    for item in items:
        if item.get_closest_marker("django_db") or {"db", "server"} & set(item.fixturenames):
            item.add_marker("database")
        shared = [name for name in COSTLY_FIXTURES if name in item.fixturenames]
        together = item.path.parent if item.path.parent.name == "browser" else item.path
        item.add_marker(pytest.mark.xdist_group(shared[0] if shared else together.name))
    yield
    items.sort(key=lambda item: SLOW_FOLDERS.get(item.path.parent.name, len(SLOW_FOLDERS)))


def pytest_configure(config):
    config.addinivalue_line("markers", "database: uses the database, whichever it is")
    # If the tests run in the background, they and their children would ignore Ctrl-C.
    signal.signal(signal.SIGINT, signal.default_int_handler)


def pytest_xdist_auto_num_workers():
    """One more than the cores, since tests often wait for a server or a browser."""
    return core_count() + 1


def pytest_collection_finish():
    gc.freeze()  # no later collection need walk what the imports have made


def pytest_sessionfinish():
    gc.freeze()


@pytest.fixture(scope="session")
def django_db_keepdb(django_db_modify_db_settings):
    """The database goes with its home or its server, so Django needn't drop it.

    On SQLite it starts as a new home's, since running the migrations takes seconds.
    """
    if not ON_POSTGRES:
        copy_new_database(connection.settings_dict["TEST"]["NAME"])
    return True


def _person(name):
    @pytest.fixture(name=name)
    def person(db):
        return User.objects.create_user(name, password=name)

    return person


_owner, _reviewer, _contributor, _outsider = map(
    _person, ["owner", "reviewer", "contributor", "outsider"]
)


@pytest.fixture
def run_jobs(db):
    """Run every waiting job here, as a worker would. A job that fails fails the test."""

    def run(*, may_fail=False):
        finish(Job.objects.all())
        failed = Job.objects.filter(status=Job.Status.FAILED).values_list("title", "message")
        assert may_fail or not list(failed)

    return run


@pytest.fixture
def make_project(tmp_path, owner, reviewer, contributor, request):
    """A project with the cast as its team, from a frame or a file. Its jobs have not run."""
    from flockstep_platform.projects.creation import create_project

    numbers, keys = itertools.count(1), itertools.count()
    test = f"{request.node.path.name} {request.node.name}"

    def make(data=None, *, target="price", name=None, **setup):
        name = name or f"Project {next(numbers)}"
        data = houses() if data is None else data
        if not isinstance(data, os.PathLike):
            data.to_csv(tmp_path / "table.csv", index=False)
            data = tmp_path / "table.csv"
        # A study draws its items by the project's key, so each test has keys of its own for good.
        key = uuid.uuid5(uuid.NAMESPACE_OID, f"{test} {next(keys)}")
        with mock.patch.object(Project._meta.get_field("key"), "get_default", lambda: key):
            project = create_project(
                name=name, path=data, setup=Setup(target, **setup), owner=owner
            )
        Membership.objects.create(project=project, user=reviewer, role=Role.REVIEWER)
        Membership.objects.create(project=project, user=contributor, role=Role.CONTRIBUTOR)
        return project

    return make


@pytest.fixture
def project(make_project):
    """Houses, with `width` and `depth` left out of the baseline for features to find."""
    return make_project(name="Houses", baseline=("age", "district"))


@pytest.fixture
def client_of(db):
    def signed_in(user):
        client = Client()
        client.force_login(user)
        return client

    return signed_in


@pytest.fixture
def api_of(db):
    def with_token(user):
        return APIClient(headers={"Authorization": f"Bearer {create_token(user=user, name='t')}"})

    return with_token


@pytest.fixture
def server(tmp_path):
    """A real server with its worker, in an empty home."""
    with serve(migrated(tmp_path / "home")) as running:
        yield running

import pytest
from django.core.files.storage import default_storage
from django.db import transaction

from flockstep_platform.models import Project
from tests.operations.world import build_world, our_models
from tests.support.browser import skip_outside_ci
from tests.support.postgres import MISSING, Postgres, find_postgres


@pytest.fixture(scope="module")
def postgres():
    if find_postgres() is None:
        skip_outside_ci(MISSING)
    with Postgres() as running:
        yield running


@pytest.fixture(scope="session")
def records_of_the_world(django_db_setup, django_db_blocker):
    """Built once. Its files stay in storage, and its rows are put back for each test."""
    with django_db_blocker.unblock(), transaction.atomic():
        build_world()
        records = {model: list(model._base_manager.all()) for model in our_models()}
        transaction.set_rollback(True)
    return records


@pytest.fixture
def world(records_of_the_world, db, monkeypatch):
    for model, records in records_of_the_world.items():
        model._base_manager.bulk_create(records)
    monkeypatch.setattr(default_storage, "delete", lambda name: None)
    return Project.objects.get(slug="houses")

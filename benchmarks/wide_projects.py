"""Projects of the wide tables in a home of their own, for the benchmarks of jobs and pages."""

import os
import tempfile
from contextlib import contextmanager
from pathlib import Path


class Site:
    """Jobs run in this process, and pages are fetched with Django's test client."""

    def __init__(self, home):
        from django.test import Client

        from flockstep_platform.models import User

        self.home, self.owner = home, User.objects.create_user("owner")
        self.client = Client(SERVER_NAME="localhost")
        self.client.force_login(self.owner)

    def fitted_project(self, table):
        """Its model is fitted, as the leaderboard leaves it."""
        from flockstep.tables.schema import Setup
        from flockstep_features.stored.designs import design_of
        from flockstep_features.stored.fits import reference_of
        from flockstep_features.stored.values import load_accepted
        from flockstep_platform.projects.creation import create_project

        name = f"rows-{len(table)}"
        table.to_parquet(path := self.home / f"{name}.parquet")
        project = create_project(name=name, path=path, setup=Setup("target"), owner=self.owner)
        accepted = load_accepted(project)[1]
        reference_of(project, accepted, design_of(project, accepted))
        return project


@contextmanager
def temporary_site():
    import django

    with tempfile.TemporaryDirectory() as home:
        os.environ.update(FLOCKSTEP_HOME=home, DJANGO_SETTINGS_MODULE="flockstep_platform.settings")
        django.setup()
        from flockstep_platform.home import migrate

        migrate(Path(home))
        yield Site(Path(home))

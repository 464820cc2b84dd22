from typing import Any

from django.db.backends.base.base import BaseDatabaseWrapper
from django.db.backends.signals import connection_created
from django.dispatch import receiver

from flockstep_platform.in_use import share_database
from flockstep_platform.projects.leftovers import delete_leftovers
from flockstep_platform.signals import tidying


@receiver(connection_created)
def prepare_connection(connection: BaseDatabaseWrapper, **kwargs: Any) -> None:
    if connection.vendor == "postgresql":
        from flockstep_platform.db.postgres import tolerate_nul

        tolerate_nul(connection.connection)
        share_database(connection)


@receiver(tidying)
def tidy(**kwargs: Any) -> None:
    delete_leftovers()

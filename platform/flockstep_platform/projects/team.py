"""Changing who is in a project."""

from django.db import transaction

from flockstep_platform.errors import InputError
from flockstep_platform.models import Membership, Role


@transaction.atomic
def change_role(*, membership: Membership, role: Role) -> None:
    if role != Role.OWNER:
        _keep_an_owner(membership)
    membership.role = role
    membership.save(update_fields=["role"])


@transaction.atomic
def remove_member(*, membership: Membership) -> None:
    _keep_an_owner(membership)
    membership.delete()


def _keep_an_owner(leaving: Membership) -> None:
    owners = leaving.project.memberships.filter(role=Role.OWNER)
    if list(owners.values_list("pk", flat=True)) == [leaving.pk]:
        raise InputError(f"{leaving.user} is the only owner. Make someone else an owner first.")

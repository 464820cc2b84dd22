"""Changing who is in a project."""

from flockstep_platform.errors import InputError
from flockstep_platform.locks import writing
from flockstep_platform.models import Membership, Role


def change_role(*, membership: Membership, role: Role) -> None:
    with writing(membership.project_id):
        if role != Role.OWNER:
            _keep_an_owner(membership)
        membership.role = role
        membership.save(update_fields=["role"])


def remove_member(*, membership: Membership) -> None:
    with writing(membership.project_id):
        _keep_an_owner(membership)
        membership.delete()


def _keep_an_owner(leaving: Membership) -> None:
    owners = leaving.project.memberships.filter(role=Role.OWNER)
    if list(owners.values_list("pk", flat=True)) == [leaving.pk]:
        raise InputError(f"{leaving.user} is the only owner. Make someone else an owner first.")

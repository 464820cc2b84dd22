"""Changing a project's members and their roles.

Anyone may hold an invitation link, and can use it under a new name. So when a member loses a role,
every open invitation that would give that role back is revoked.
"""

from flockstep.errors import InputError
from flockstep_platform.accounts.invitations import open_invitations
from flockstep_platform.db.locks import writing
from flockstep_platform.models import Membership, Role


def change_role(*, membership: Membership, role: Role) -> int:
    """Returns the number of links that this revoked."""
    with writing(membership.project_id):
        if role != Role.OWNER:
            _keep_an_owner(membership)
        is_demotion = not role.covers(Role(membership.role))
        higher = [other for other in Role if not role.covers(other)]
        revoked = _revoke_links(membership, higher) if is_demotion else 0
        membership.role = role
        membership.save(update_fields=["role"])
        return revoked


def remove_member(*, membership: Membership) -> int:
    """Returns the number of links that this revoked."""
    with writing(membership.project_id):
        _keep_an_owner(membership)
        revoked = _revoke_links(membership, list(Role))
        membership.delete()
        return revoked


def _revoke_links(membership: Membership, roles: list[Role]) -> int:
    return open_invitations().filter(project=membership.project_id, role__in=roles).delete()[0]


def _keep_an_owner(leaving: Membership) -> None:
    owners = leaving.project.memberships.filter(role=Role.OWNER)
    if list(owners.values_list("pk", flat=True)) == [leaving.pk]:
        raise InputError(f"{leaving.user} is the only owner. Make someone else an owner first.")

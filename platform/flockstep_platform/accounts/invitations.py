"""Invitation links: the only way to get an account."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.urls import reverse
from django.utils import timezone

from flockstep.errors import InputError
from flockstep_platform.accounts.tokens import digest_of
from flockstep_platform.models import Invitation, Membership, Project, Role, User

DEFAULT_DAYS = 7
MAX_DAYS = 90


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(expires_at__gt=timezone.now())


def find_invitation(secret: str) -> Invitation | None:
    return open_invitations().filter(digest=digest_of(secret)).first()


def invite(
    *, project: Project | None, role: Role, days: int = DEFAULT_DAYS, reusable: bool = False
) -> str:
    """Make an invitation and return its URL path.

    Only a hash is stored, so it can't be shown again.
    """
    secret = secrets.token_urlsafe(24)
    Invitation.objects.create(
        project=project,
        role=role,
        digest=digest_of(secret),
        reusable=reusable,
        expires_at=timezone.now() + timedelta(days=days),
    )
    return reverse("invitation", args=[secret])


@transaction.atomic
def invite_first_owner() -> str | None:
    """Return a new one-time path for the server's first account, or None if that account exists."""
    Invitation.objects.filter(project=None).delete()
    if User.objects.filter(is_superuser=True).exists():
        return None
    return invite(project=None, role=Role.OWNER, days=1)


@transaction.atomic
def accept(*, invitation: Invitation, user: User) -> None:
    """Add `user` to the project, saving them if new. An invitation never lowers a member's role."""
    if not open_invitations().select_for_update().filter(pk=invitation.pk).first():
        raise InputError("Someone has just used this invitation. Ask for a new one.")
    if invitation.project is None:
        user.is_superuser = True
    user.save()
    if invitation.project is not None:
        membership, created = Membership.objects.get_or_create(
            project=invitation.project, user=user, defaults={"role": invitation.role}
        )
        if not created and Role(membership.role).covers(Role(invitation.role)):
            return  # they already have this role, so the invitation stays valid for someone else
        membership.role = invitation.role
        membership.save(update_fields=["role"])
    if not invitation.reusable:
        invitation.delete()

"""Permission checks, shared by pages and the API."""

from django.contrib.auth.base_user import AbstractBaseUser
from django.contrib.auth.models import AnonymousUser
from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.http import Http404

from flockstep_platform.models import Project, Role, User

Visitor = AbstractBaseUser | AnonymousUser


def member(user: Visitor) -> User:
    """Return the signed-in user, or raise 404 for an anonymous visitor."""
    if not isinstance(user, User):
        raise Http404
    return user


def projects_of(user: User) -> QuerySet[Project]:
    everything = Project.objects.all()
    return everything if user.is_superuser else everything.filter(memberships__user=user)


def role_in(user: Visitor, project: Project) -> Role | None:
    if not isinstance(user, User):
        return None
    if user.is_superuser:
        return Role.OWNER
    membership = project.memberships.filter(user=user).first()
    return Role(membership.role) if membership else None


def project_for(user: Visitor, slug: str, needs: Role = Role.CONTRIBUTOR) -> Project:
    """Return the project if the user has the role `needs` in it.

    Non-members get 404, as if the project did not exist. Members with a lower role get 403.
    """
    project = Project.objects.filter(slug=slug).first()
    role = role_in(user, project) if project else None
    if project is None or role is None:
        raise Http404
    if not role.covers(needs):
        who = "an owner" if needs == Role.OWNER else "a reviewer or an owner"
        raise PermissionDenied(f"Only {who} of this project can do that.")
    return project

"""The list of projects, and a project's settings and team."""

from django import forms
from django.contrib import messages
from django.db.models import Q
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST
from django_htmx.http import HttpResponseClientRedirect

from flockstep.errors import InputError
from flockstep_platform.access import member, project_for, projects_of
from flockstep_platform.accounts import invitations
from flockstep_platform.models import Job, Role
from flockstep_platform.projects import team
from flockstep_platform.projects.settings import delete_project, describe_project
from flockstep_platform.web.pages import is_htmx, public_url, render_project
from flockstep_platform.web.secrets import redirect_with_secret, shows_secret


class InvitationForm(forms.Form):
    role = forms.ChoiceField(choices=Role.choices)
    days = forms.IntegerField(
        label="Days until it expires",
        min_value=1,
        max_value=invitations.MAX_DAYS,
        initial=invitations.DEFAULT_DAYS,
    )
    reusable = forms.BooleanField(label="Several people can use it", required=False)


@require_GET
def projects(request: HttpRequest) -> HttpResponse:
    user = member(request.user)
    own = Q(user=user) | Q(user=None) if user.is_superuser else Q(user=user)
    context = {
        "projects": projects_of(user).order_by("is_demo", "name"),
        "jobs": Job.objects.filter(own, project=None, status__in=Job.UNFINISHED),
    }
    return render(request, "platform/projects.html", context)


@require_GET
@shows_secret
def settings(request: HttpRequest, slug: str, secret: str) -> HttpResponse:
    project = project_for(request.user, slug)
    context = {
        "members": project.memberships.select_related("user").order_by("user__username"),
        "invitations": invitations.open_invitations().filter(project=project),
        "roles": Role,
        "form": InvitationForm(),
        "link": secret and public_url(request, secret),
    }
    return render_project(request, project, "platform/settings.html", context)


@require_POST
def invite(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug, Role.OWNER)
    form = InvitationForm(request.POST)
    if not form.is_valid():
        raise InputError(f"Choose a role, and from 1 to {invitations.MAX_DAYS} days.")
    path = invitations.invite(project=project, **form.cleaned_data)
    return redirect_with_secret(request, reverse("settings", args=[slug]), path)


@require_POST
def revoke(request: HttpRequest, slug: str, invitation_id: int) -> HttpResponse:
    project_for(request.user, slug, Role.OWNER).invitations.filter(pk=invitation_id).delete()
    return redirect("settings", slug)


@require_POST
def change_member(request: HttpRequest, slug: str, member_id: int) -> HttpResponse:
    project = project_for(request.user, slug, Role.OWNER)
    membership = get_object_or_404(project.memberships, pk=member_id)
    after, revoked = reverse("settings", args=[slug]), 0
    if "remove" in request.POST:
        revoked = team.remove_member(membership=membership)
        if membership.user == request.user:
            after = reverse("projects")
    elif (role := request.POST.get("role", "")) in Role.values:
        revoked = team.change_role(membership=membership, role=Role(role))
    if revoked:
        links = "1 invitation link" if revoked == 1 else f"{revoked} invitation links"
        messages.info(
            request, f"Revoked {links} that {membership.user} could have used to regain access."
        )
    return HttpResponseClientRedirect(after) if is_htmx(request) else redirect(after)


@require_POST
def describe(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug, Role.OWNER)
    describe_project(project=project, description=request.POST.get("description", "").strip())
    messages.success(request, "The description is saved.")
    return redirect("settings", slug)


@require_POST
def delete(request: HttpRequest, slug: str) -> HttpResponse:
    project = project_for(request.user, slug, Role.OWNER)
    if request.POST.get("name", "").strip() != project.name:
        raise InputError(f"Nothing was deleted. Type “{project.name}” to confirm.")
    delete_project(project=project)
    messages.success(request, f"“{project.name}” is deleted.")
    return redirect("projects")

from typing import Any

from django.conf import settings
from django.contrib import messages
from django.contrib.auth import login, update_session_auth_hash
from django.contrib.auth.decorators import login_not_required
from django.contrib.auth.views import LoginView
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from flockstep_platform.access import member
from flockstep_platform.accounts import invitations
from flockstep_platform.accounts.forms import ChangePasswordForm, NewAccountForm, TokenForm
from flockstep_platform.accounts.tokens import create_token, revoke_tokens
from flockstep_platform.models import User
from flockstep_platform.web.forms import posted
from flockstep_platform.web.secrets import redirect_with_secret, shows_secret


class SignIn(LoginView):
    template_name = "platform/sign_in.html"

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(has_accounts=User.objects.exists(), **kwargs)


@login_not_required
def invitation(request: HttpRequest, secret: str) -> HttpResponse:
    found = invitations.find_invitation(secret)
    if found is None:
        return render(request, "platform/invitation_gone.html", status=404)
    form = NewAccountForm(posted(request))
    if request.method == "POST" and (request.user.is_authenticated or form.is_valid()):
        user = member(request.user) if request.user.is_authenticated else form.save(commit=False)
        invitations.accept(invitation=found, user=user)
        login(request, user, settings.AUTHENTICATION_BACKENDS[-1])
        return redirect(found.project or "projects")
    return render(request, "platform/invitation.html", {"invitation": found, "form": form})


@shows_secret
def account(request: HttpRequest, secret: str) -> HttpResponse:
    user = member(request.user)
    form = TokenForm(posted(request))
    if form.is_valid():
        token = create_token(user=user, name=form.cleaned_data["name"])
        return redirect_with_secret(request, request.path, token)
    context = {"form": form, "secret": secret, "tokens": user.tokens.order_by("-pk")}
    return render(request, "platform/account.html", context)


@require_POST
def revoke_token(request: HttpRequest, token_id: int) -> HttpResponse:
    member(request.user).tokens.filter(pk=token_id).delete()
    return redirect("account")


def change_password(request: HttpRequest) -> HttpResponse:
    form = ChangePasswordForm(member(request.user), posted(request))
    if form.is_valid():
        if not form.cleaned_data["keep_tokens"]:
            revoke_tokens(user=member(request.user))
        update_session_auth_hash(request, form.save())
        messages.success(request, "Your password is changed.")
        return redirect("account")
    return render(request, "platform/password.html", {"form": form})

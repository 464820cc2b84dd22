"""Getting back into an account: by mail where there is a mail server, and by link anywhere."""

from typing import Any

from django.conf import settings
from django.contrib.auth import views
from django.contrib.auth.forms import PasswordResetForm
from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, render
from django.urls import reverse, reverse_lazy
from django.utils.http import urlsafe_base64_encode

from flockstep_platform.access import member
from flockstep_platform.accounts.tokens import revoke_tokens
from flockstep_platform.models import User
from flockstep_platform.web.limits import limit_by_address
from flockstep_platform.web.pages import public_url
from flockstep_platform.web.secrets import redirect_with_secret, shows_secret

MOST_MAILS = 30


def reset_path(user: User) -> str:
    """It works once, for a day."""
    identity = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("reset-password", args=[identity, default_token_generator.make_token(user)])


class ForgotPassword(views.PasswordResetView):
    template_name = "platform/forgot_password.html"
    subject_template_name = "platform/reset_subject.txt"
    email_template_name = "platform/reset_mail.txt"
    success_url = "?sent"
    extra_context = {"can_mail": bool(settings.EMAIL_HOST)}
    http_method_names = ["get", "post"] if settings.EMAIL_HOST else ["get"]

    def form_valid(self, form: PasswordResetForm) -> HttpResponse:
        limit_by_address(self.request, "reset", most=MOST_MAILS)
        return super().form_valid(form)


class ResetPassword(views.PasswordResetConfirmView):
    template_name = "platform/reset_password.html"
    post_reset_login = True
    post_reset_login_backend = settings.AUTHENTICATION_BACKENDS[-1]
    success_url = reverse_lazy("projects")

    def form_valid(self, form: Any) -> HttpResponse:
        """Whoever had the old password could make tokens."""
        revoke_tokens(user=form.user)
        return super().form_valid(form)


@shows_secret
def people(request: HttpRequest, secret: str) -> HttpResponse:
    """Only the server's owner: a project's owner could otherwise take over whom they invite."""
    if not member(request.user).is_superuser:
        raise PermissionDenied(
            "Only the server's first account can reset other people's passwords."
        )
    if request.method == "POST":
        person = get_object_or_404(User, username=request.POST.get("username", ""))
        return redirect_with_secret(request, request.path, f"{person.pk}:{reset_path(person)}")
    context: dict[str, object] = {"people": User.objects.order_by("username")}
    if secret:
        person_id, path = secret.split(":", 1)
        context |= {"person": User.objects.get(pk=person_id), "link": public_url(request, path)}
    return render(request, "platform/people.html", context)

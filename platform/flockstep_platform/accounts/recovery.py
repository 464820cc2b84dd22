"""Password resets: by mail if there is a mail server, or by a link from the server's owner."""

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
    """The URL path of a reset link, which works once and expires after a day."""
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
        """Revoke the API tokens too, since anyone who knew the old password could have made one."""
        revoke_tokens(user=form.user)
        return super().form_valid(form)


@shows_secret
def people(request: HttpRequest, secret: str) -> HttpResponse:
    """Make reset links for other people.

    Only the server's owner may. Otherwise any project's owner could take over the account of
    someone they had invited.
    """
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

from collections.abc import Callable
from typing import Any

from django.contrib import messages
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.deprecation import MiddlewareMixin
from django_htmx.http import HttpResponseClientRefresh

from flockstep.errors import InputError
from flockstep_platform.advice import for_pages
from flockstep_platform.errors import TableChanged
from flockstep_platform.web.pages import back, is_htmx

Handler = Callable[[HttpRequest], HttpResponse]

# Inline styles are allowed because they size the bars. Scripts may come only from this server.
POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; "
    "object-src 'none'; base-uri 'none'; frame-ancestors 'none'"
)


def content_security_policy(get_response: Handler) -> Handler:
    def add_header(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        response["Content-Security-Policy"] = POLICY
        return response

    return add_header


class SignInRequired(LoginRequiredMiddleware):
    """Every page needs an account unless it says otherwise."""

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if is_htmx(request):  # reload, or htmx would insert the sign-in page into this one
            return HttpResponseClientRefresh()
        return super().handle_no_permission(request, view_func)


class RefuseHugeNumbers(MiddlewareMixin):
    """Respond 404 to an id beyond 64 bits, which databases would fail on in different ways."""

    def process_view(self, request: HttpRequest, view: Any, args: Any, kwargs: Any) -> None:
        if any(isinstance(value, int) and value >= 2**63 for value in kwargs.values()):
            raise Http404


class ShowInputErrors(MiddlewareMixin):
    """Show an `InputError` to the user: after a POST, on the page that they came from."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if not isinstance(error, InputError):
            return None
        if isinstance(error, TableChanged) and request.method == "GET":
            return redirect(request.get_full_path())
        message = for_pages(str(error))
        if request.method != "POST":
            return render(request, "400.html", {"exception": message}, status=400)
        messages.error(request, message)
        return back(request)

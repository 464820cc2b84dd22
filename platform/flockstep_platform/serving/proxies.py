"""Read the client's IP address from a trusted proxy. Waitress itself can't match IP ranges."""

from collections.abc import Iterable, Sequence
from ipaddress import ip_address
from wsgiref.types import StartResponse, WSGIApplication, WSGIEnvironment

from waitress.proxy_headers import proxy_headers_middleware

from flockstep_platform.environment import Network


def behind(proxies: Sequence[Network], app: WSGIApplication) -> WSGIApplication:
    """Trust `X-Forwarded-For` from `proxies`, and drop proxy headers from any other sender."""
    trusting: WSGIApplication = proxy_headers_middleware(
        app, trusted_proxy="*", trusted_proxy_headers={"x-forwarded-for"}
    )
    wary: WSGIApplication = proxy_headers_middleware(app)

    def by_sender(environ: WSGIEnvironment, start_response: StartResponse) -> Iterable[bytes]:
        is_proxy = any(ip_address(environ["REMOTE_ADDR"]) in network for network in proxies)
        return (trusting if is_proxy else wary)(environ, start_response)

    return by_sender

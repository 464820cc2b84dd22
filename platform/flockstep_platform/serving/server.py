"""The web server, and the worker that it keeps alive."""

import gc
import logging
import socket
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any

import waitress
from django.conf import settings
from django.core.wsgi import get_wsgi_application

from flockstep.errors import InputError
from flockstep_platform.program import WORKER
from flockstep_platform.serving.addresses import network_addresses
from flockstep_platform.serving.admission import AdmittingChannel
from flockstep_platform.serving.proxies import behind

THREADS = 8
MOST_CONNECTIONS = 4000  # enough for a lecture hall, at six for each browser
IDLE_SECONDS = 30
SPARE_FILES = 200
EVERY_ADDRESS = ("0.0.0.0", "::")

logger = logging.getLogger(__name__)


def listen(host: str, port: int) -> tuple[Any, str]:
    """Bind a server, and return it with the address to open."""
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        listener = socket.create_server((host, port), family=family)
    except OSError as error:
        raise InputError(
            f"Can't listen on {host}:{port}: {error.strerror}. Try another --port or --host."
        ) from error

    names = network_addresses() if host in EVERY_ADDRESS else [host]
    names = [f"[{name}]" if ":" in name else name for name in names]
    url = f"http://{names[0]}:{listener.getsockname()[1]}"
    settings.ALLOWED_HOSTS = [*settings.ALLOWED_HOSTS, *names, socket.gethostname()]
    if host in EVERY_ADDRESS:  # the owner may browse on localhost, which no phone can reach
        settings.PUBLIC_URL = settings.PUBLIC_URL or url
    # Switch threads often, so that a busy page doesn't keep the GIL from a vote that holds a lock.
    sys.setswitchinterval(0.001)
    server = waitress.create_server(
        behind(settings.TRUSTED_PROXIES, get_wsgi_application()),
        sockets=[listener],
        threads=THREADS,
        connection_limit=_room_for_connections(),
        channel_timeout=IDLE_SECONDS,
        cleanup_interval=5,
        recv_bytes=256 * 1024,  # each read costs a pass over all connections
        asyncore_use_poll=True,
        max_request_body_size=settings.MAX_UPLOAD_BYTES,
        ident="Flockstep",
        url_scheme="https" if settings.HTTPS else "http",  # the proxy in front has the certificate
        clear_untrusted_proxy_headers=False,  # `behind` does
    )
    server.channel_class = AdmittingChannel
    return server, settings.PUBLIC_URL or url


def warm_up() -> None:
    """Import slow modules before the first request, and tune the garbage collector.

    A collection pauses every request. So the imported objects are exempted from it, and collections
    are made small and frequent.
    """
    for module in (settings.ROOT_URLCONF, "flockstep_platform.projects.store", "pyarrow.parquet"):
        import_module(module)
    gc.freeze()
    gc.set_threshold(700, 5, 100)


def _room_for_connections() -> int:
    """Raise the limit on open files, often 256 or 1,024, and return how many connections fit."""
    if sys.platform == "win32":
        return 500  # select() can watch no more
    import resource

    soft, hard = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = MOST_CONNECTIONS + SPARE_FILES
    if hard != resource.RLIM_INFINITY:
        files = min(files, hard)
    resource.setrlimit(resource.RLIMIT_NOFILE, (max(soft, files), hard))
    return files - SPARE_FILES


@contextmanager
def supervised_worker() -> Iterator[None]:
    """Run a worker for the length of the block, starting it again whenever it dies."""
    stop = threading.Event()

    def supervise() -> None:
        while not stop.is_set():
            with subprocess.Popen(WORKER, stdin=subprocess.PIPE, process_group=0) as worker:
                while worker.poll() is None and not stop.wait(0.5):
                    pass
            if not stop.wait(1):
                logger.warning("The worker ended with status %s; restarting", worker.returncode)

    supervisor = threading.Thread(target=supervise)
    supervisor.start()
    try:
        yield
    finally:
        stop.set()
        supervisor.join()

"""A client of a real server's API."""

import json
import time
from http.client import HTTPConnection, HTTPException

from urllib3 import encode_multipart_formdata

PATIENCE = 240  # seconds, for anything to happen
IDLE_SECONDS = 20  # before the server hangs up


class Unanswered(Exception):
    """The server was down, or said that its database was."""


def eventually(reached, *, pause=0.05):
    """It asks less often as the wait grows, to leave the processor to what it waits for."""
    start = time.monotonic()
    while (waited := time.monotonic() - start) < PATIENCE:
        try:
            if result := reached():
                return result
        except Unanswered:
            pass
        time.sleep(max(pause, waited / 20))
    raise TimeoutError(f"Nothing happened in {PATIENCE} s.")


class Caller:
    """One connection, to wherever `server.address` is now. Any status but success is an error."""

    def __init__(self, server, authorization="", *, cookie=""):
        self.server, self.authorization, self.cookie = server, authorization, cookie
        self.address = self.connection = self.used_at = None

    def fetch(self, method, path, body=None, content_type="application/json"):
        address = self.server.address
        if address is None:
            raise Unanswered
        if address != self.address or time.monotonic() > self.used_at + IDLE_SECONDS:
            self.address, self.connection = address, HTTPConnection(address, timeout=PATIENCE)
        self.used_at = time.monotonic()
        headers = {
            "Authorization": self.authorization,
            "Cookie": self.cookie,
            "Content-Type": content_type,
        }
        try:
            self.connection.request(method, path, body, headers)
            response = self.connection.getresponse()
            content = response.read()
        except (HTTPException, ConnectionError) as error:
            self.connection.close()
            raise Unanswered from error
        if response.status == 503:
            raise Unanswered(content)
        assert response.status < 300, f"{method} {path}: {response.status} {content[:300]!r}"
        return content

    def call(self, method, path, **body):
        return json.loads(self.fetch(method, path, json.dumps(body) if body else None) or "null")

    def get(self, path):
        return self.call("GET", path)

    def start_import(self, path, **fields):
        """A field that is a list is sent once for each of its values."""
        lists = {key: v if isinstance(v, list) else [v] for key, v in fields.items()}
        pairs = [(key, value) for key, values in lists.items() for value in values]
        form = encode_multipart_formdata([*pairs, ("file", (path.name, path.read_bytes()))])
        return json.loads(self.fetch("POST", "/api/projects/", *form))

    def wait_for(self, job, *, past=("queued", "running")):
        def moved_on():
            now = self.get(f"/api/jobs/{job['id']}/")
            return now if now["status"] not in past else None

        return eventually(moved_on)

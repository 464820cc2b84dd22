"""Requests to a server's API, and waiting for the jobs that they start."""

import io
import json
import re
import time
from collections.abc import Mapping
from http.client import HTTPException
from typing import Any
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pandas as pd

from flockstep.errors import FlockstepError

File = tuple[str, bytes]  # its name and its content

REQUEST_SECONDS = 300
QUEUE_SECONDS = 600
UNFINISHED = ("queued", "running")
ADDRESS = re.compile(r"(?P<server>https?://[^\s?#]+?)(/p/(?P<slug>[^/\s?#]+)\S*|/*)")


class Connection:
    """Paths are relative to `/api/`. `slug` is that of the project in the address, if any."""

    def __init__(self, url: str, token: str) -> None:
        address = ADDRESS.fullmatch(str(url).strip())
        if not address:
            raise FlockstepError(
                f"“{url}” is not a project's address, such as http://localhost:8000/p/houses/."
            )
        if not isinstance(token, str) or not re.fullmatch(r"[!-~]+", token.strip()):
            raise FlockstepError("That is not a token. Make one on your account page.")
        self.server, self.slug, self._token = address["server"], address["slug"], token.strip()

    def get(self, path: str) -> Any:
        return self._json(self.request(path))

    def table(self, path: str) -> pd.DataFrame:
        return pd.read_parquet(io.BytesIO(self.request(path)))

    def post(self, path: str, **data: Any) -> Any:
        try:
            body = json.dumps(data).encode()
        except TypeError as error:
            raise FlockstepError(f"Give plain text and numbers. {error}.") from None
        return self._json(self.request(path, body))

    def upload(self, path: str, files: Mapping[str, File], **fields: Any) -> Any:
        """A field that is None is left out, and a list is sent once for each of its values."""
        from urllib3 import encode_multipart_formdata

        form = [
            (name, str(value))
            for name, values in fields.items()
            for value in (values if isinstance(values, list) else [values])
            if value is not None
        ]
        return self._json(self.request(path, *encode_multipart_formdata([*form, *files.items()])))

    def wait(self, job: dict[str, Any], failure: str) -> dict[str, Any]:
        """The job's result. If it fails or is cancelled, the error starts with `failure`."""
        start = time.monotonic()
        while job["status"] in UNFINISHED:
            waited = time.monotonic() - start
            if job["status"] == "queued" and waited > QUEUE_SECONDS:
                raise FlockstepError(
                    f"Job {job['id']} is still in the queue, where it stays unless you cancel it. "
                    "Is a worker running?"
                )
            time.sleep(min(1, 0.04 + waited / 10))
            job = self.get(f"jobs/{job['id']}/")
        if job["status"] != "done":
            raise FlockstepError(f"{failure} {job['message']}".strip())
        return dict(job["result"])

    def request(
        self, path: str, body: bytes | None = None, content_type: str = "application/json"
    ) -> bytes:
        request = Request(f"{self.server}/api/{path}", body, {"Content-Type": content_type})
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with urlopen(request, timeout=REQUEST_SECONDS) as response:
                return bytes(response.read())
        except HTTPError as error:
            with error:
                raise FlockstepError(_refusal(error, path)) from None
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise FlockstepError(f"{self.server} can't be reached: {cause}.") from None

    def _json(self, body: bytes) -> Any:
        try:
            return json.loads(body)
        except ValueError:
            raise FlockstepError(f"{self.server} doesn't answer as Flockstep does.") from None


def whole_number(value: Any, what: str) -> int:
    if not str(value).isdecimal():
        raise FlockstepError(f"{what} is a whole number, not {value!r}.")
    return int(value)


def _refusal(error: HTTPError, path: str) -> str:
    if error.code == 401:
        return "The server doesn't accept this token. Make a new one on your account page."
    if error.code == 404:
        missing = "job" if path.startswith("jobs/") else "project or feature"
        return f"There is no such {missing}, or you are not on its team."
    try:
        answer = dict(json.load(error))
    except (TypeError, ValueError):
        return f"The server answered {error.code} {error.reason}."
    return str(answer["detail"]) if "detail" in answer else _problems(answer)


def _problems(found: Any) -> str:
    """The API lists them by field, and within a field by item."""
    if isinstance(found, dict):
        return " ".join(f"{field}: {_problems(inner)}" for field, inner in found.items())
    return " ".join(map(_problems, found)) if isinstance(found, list) else str(found)

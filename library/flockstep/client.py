"""Work on a project from a notebook or a script."""

import io
import json
import os
import re
import time
from functools import cached_property
from http.client import HTTPException
from importlib.util import decode_source
from pathlib import Path
from typing import Any
from urllib.error import HTTPError
from urllib.parse import urlencode
from urllib.request import Request, urlopen

import pandas as pd

from flockstep.errors import FlockstepError
from flockstep.feature import Feature
from flockstep.notebook.cells import derived_from
from flockstep.notebook.verdict import Verdict
from flockstep.notebook.writing import source_of

Submission = Feature | str | os.PathLike[str]

REQUEST_SECONDS = 300
QUEUE_SECONDS = 600
ADDRESS = re.compile(r"(?P<server>https?://[^\s?#]+?)(/p/(?P<slug>[^/\s?#]+)\S*|/*)")


class Client:
    """One project, at the address of any of its pages. Make a token on your account page."""

    def __init__(self, url: str, token: str) -> None:
        address = ADDRESS.fullmatch(url.strip())
        if not address:
            raise FlockstepError(
                f"“{url}” is not a project's address, such as http://localhost:8000/p/houses/."
            )
        self._server, self._token = address["server"], token.strip()
        if not re.fullmatch(r"[!-~]+", self._token):
            raise FlockstepError("That is not a token. Make one on your account page.")
        self._slug = address["slug"] or self._only_project()
        self._path = f"projects/{self._slug}"

    def __repr__(self) -> str:
        return f"Client({self._server}/p/{self._slug}/)"

    @cached_property
    def target(self) -> str:
        """The name of the column to predict."""
        return str(self._get(f"{self._path}/")["target"])

    def rows(self, *aggregates: str) -> pd.DataFrame:
        """The development rows, with the target and any aggregates that `Events` names.

        The holdout is never among them.
        """
        query = f"?{urlencode({'aggregate': aggregates}, doseq=True)}" if aggregates else ""
        return pd.read_parquet(io.BytesIO(self._request(f"{self._path}/rows/{query}")))

    def columns(self) -> pd.DataFrame:
        """Each column's kind, use and description."""
        found = self._get(f"{self._path}/columns/")
        return pd.DataFrame(found, columns=["name", "kind", "use", "description"]).set_index("name")

    def features(self) -> pd.DataFrame:
        """Every feature with its status and scores, by id, in the leaderboard's order."""
        listed = pd.DataFrame(
            self._get(f"{self._path}/features/"),
            columns=["id", "name", "status", "author", "gain", "inputs", "flags", "message"],
        ).set_index("id")
        scores = pd.DataFrame(
            self._get(f"{self._path}/leaderboard/")["features"],
            columns=["id", "gain", "mi", "permutation", "shap"],
        ).set_index("id")
        order = scores.index.intersection(listed.index).append(
            listed.index.difference(scores.index)
        )
        table = scores.astype(float).combine_first(listed).loc[order]
        return table[["name", "status", "author", *scores.columns, "inputs", "flags", "message"]]

    def source(self, feature_id: int) -> str:
        """The source of one of `features()`, to read or to build on."""
        return str(self._get(f"{self._path}/features/{int(feature_id)}/")["source"])

    def try_feature(self, feature: Submission) -> Verdict:
        """The verdict that submitting would get, and the first rows. Nothing is recorded."""
        source = self._source_of(feature)
        job = self._wait(self._post(f"{self._path}/dry-runs/", source=source))
        return Verdict.from_answer(job["result"], source)

    def submit(self, feature: Submission) -> Verdict:
        """Submit a `Feature`, a file or a file's text, and wait for the verdict."""
        source = self._source_of(feature)
        submitted = self._post(f"{self._path}/features/", source=source)
        self._wait(submitted["job"])
        return Verdict.from_answer(self._get(f"{self._path}/features/{submitted['id']}/"), source)

    def _source_of(self, feature: Submission) -> str:
        if isinstance(feature, Feature):
            return source_of(feature, from_labels=derived_from(self.target))
        if isinstance(feature, str) and not re.fullmatch(r"[^\n]*\.py", feature):
            return feature
        if not isinstance(feature, str | os.PathLike):
            raise FlockstepError(
                f"A {type(feature).__name__} is no feature. Wrap it in Feature(input, ...)."
            )
        return decode_source(Path(feature).read_bytes())

    def _wait(self, job: dict[str, Any]) -> dict[str, Any]:
        start = time.monotonic()
        while job["status"] in ("queued", "running"):
            waited = time.monotonic() - start
            if job["status"] == "queued" and waited > QUEUE_SECONDS:
                raise FlockstepError("The feature is still in the queue. Is a worker running?")
            time.sleep(min(1, 0.04 + waited / 10))
            job = self._get(f"jobs/{job['id']}/")
        if job["status"] != "done":
            raise FlockstepError(f"The feature was not judged. {job['message']}".strip())
        return job

    def _only_project(self) -> str:
        slugs = [str(project["slug"]) for project in self._get("projects/")]
        if len(slugs) != 1:
            choices = ", ".join(f"{self._server}/p/{slug}/" for slug in slugs)
            raise FlockstepError(f"Give a project's address. Yours are: {choices or 'none yet'}.")
        return slugs[0]

    def _get(self, path: str) -> Any:
        return self._json(self._request(path))

    def _post(self, path: str, **data: Any) -> Any:
        return self._json(self._request(path, json.dumps(data).encode()))

    def _json(self, body: bytes) -> Any:
        try:
            return json.loads(body)
        except ValueError:
            raise FlockstepError(f"{self._server} doesn't answer as Flockstep does.") from None

    def _request(self, path: str, body: bytes | None = None) -> bytes:
        request = Request(f"{self._server}/api/{path}", body, {"Content-Type": "application/json"})
        request.add_unredirected_header("Authorization", f"Bearer {self._token}")
        try:
            with urlopen(request, timeout=REQUEST_SECONDS) as response:
                return bytes(response.read())
        except HTTPError as error:
            with error:
                raise FlockstepError(_refusal(error)) from None
        except (OSError, HTTPException) as error:
            cause = getattr(error, "reason", error)
            raise FlockstepError(f"{self._server} can't be reached: {cause}.") from None


def _refusal(error: HTTPError) -> str:
    if error.code == 401:
        return "The server doesn't accept this token. Make a new one on your account page."
    if error.code == 404:
        return "There is no such project or feature, or you are not on its team."
    try:
        answer = dict(json.load(error))
    except (TypeError, ValueError):
        return f"The server answered {error.code} {error.reason}."
    if "detail" in answer:
        return str(answer["detail"])
    return " ".join(f"{field}: {' '.join(problems)}" for field, problems in answer.items())

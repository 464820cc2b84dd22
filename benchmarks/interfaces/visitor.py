"""A server's first owner, who reads its pages and calls its API."""

import re
import time
from typing import Any

import requests

PASSWORD = "a long benchmark password"


class Visitor:
    def __init__(self, url: str, first_owner_link: str) -> None:
        self.url, self._browser = url, requests.Session()
        account = {"username": "owner", "password1": PASSWORD, "password2": PASSWORD}
        self._submit(first_owner_link, account)
        self.token = re.findall(r"fs_[\w-]{20,}", self._submit(f"{url}/account/", {"name": "it"}))[
            0
        ]

    def _submit(self, url: str, form: dict[str, str], files: Any = None) -> str:
        self._browser.get(url).raise_for_status()
        form = form | {"csrfmiddlewaretoken": self._browser.cookies["flockstep_csrf"]}
        answer = self._browser.post(url, form, files=files)
        answer.raise_for_status()
        return answer.text

    def upload(self, files: Any) -> None:
        """It ends on the set-up page."""
        self._submit(f"{self.url}/new/", {}, files)

    def page(self, path: str) -> None:
        self._browser.get(self.url + path).raise_for_status()

    def api(self, method: str, path: str, **body: Any) -> requests.Response:
        headers = {"Authorization": f"Bearer {self.token}"}
        answer = self._browser.request(method, f"{self.url}/api/{path}", headers=headers, **body)
        if not answer.ok:
            raise RuntimeError(f"{method} {path}: {answer.status_code} {answer.text[:300]}")
        return answer

    def job(self, path: str, **body: Any) -> None:
        """Start a job, and wait for it."""
        self.wait_for(self.api("POST", path, **body).json())

    def wait_for(self, job: dict[str, Any]) -> dict[str, Any]:
        start = time.perf_counter()
        while job["status"] in ("queued", "running"):
            time.sleep(0.02 + (time.perf_counter() - start) / 50)
            job = self.api("GET", f"jobs/{job['id']}/").json()
        if job["status"] != "done":
            raise RuntimeError(f"{job['title']}: {job['message']}")
        return job

    def when_ready(self, path: str) -> None:
        """Ask, and ask again after each job that must come first."""
        while (answer := self.api("GET", path)).status_code == 202:
            self.wait_for(answer.json())

    def wait_until_scored(self, slug: str) -> None:
        """Nobody waits for the spare-time refits, which would blur the times of later steps."""
        while True:
            jobs = self.api("GET", f"projects/{slug}/jobs/").json()
            busy = [job for job in jobs if job["status"] in ("queued", "running")]
            if not busy:
                return
            if busy[-1]["kind"] in ("refit-features", "rescore-declined-unasked"):
                self.api("POST", f"jobs/{busy[-1]['id']}/cancel/")
            else:
                self.wait_for(busy[-1])

"""A study on a real server of its own, on loopback, with its owner and scripted participants."""

import io
import json
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.timing import print_table
from tests.support.deployment import MAKE_OWNER
from tests.support.server import flockstep, serve

IDLE_SECONDS = 4
Json = Any


class Client:
    """One connection. Any status but success ends the benchmark, and so does the deadline."""

    def __init__(self, url: str, deadline: float, authorization: str = "") -> None:
        self.url, self.deadline = url, deadline
        self.connection = HTTPConnection(url.removeprefix("http://"), timeout=60)
        self.used_at = time.monotonic()
        self.headers = {"Content-Type": "application/json", "Authorization": authorization}

    def fetch(self, method: str, path: str, **body: Json) -> bytes:
        if time.monotonic() > self.deadline:
            raise TimeoutError("The benchmark ran out of time. Raise --minutes.")
        if time.monotonic() - self.used_at > IDLE_SECONDS:
            self.connection.close()  # the server may have; the next request opens another
        self.used_at = time.monotonic()
        self.connection.request(method, path, json.dumps(body) if body else None, self.headers)
        response = self.connection.getresponse()
        content = response.read()
        if response.status >= 300:
            raise RuntimeError(f"{method} {path}: {response.status} {content[:300]!r}")
        return content

    def call(self, method: str, path: str, **body: Json) -> Json:
        return json.loads(self.fetch(method, path, **body) or "null")


class Owner(Client):
    def start_study(self, **settings: Json) -> None:
        studies = "/api/projects/crowd/studies/"
        self.study = f"{studies}{self.call('POST', studies, name='Study', **settings)['id']}/"
        self.key = self.do("GET", "link/")["key"]

    def do(self, method: str, path: str = "", **body: Json) -> Json:
        return self.call(method, self.study + path, **body)

    def wait_until(self, reached: Callable[[Json], bool]) -> None:
        while not reached(self.do("GET")["progress"]):
            time.sleep(1)

    def wait_for(self, job: Json) -> None:
        while job["status"] in ("queued", "running"):
            time.sleep(0.2)
            job = self.call("GET", f"/api/jobs/{job['id']}/")
        if job["status"] != "done":
            raise RuntimeError(job["message"])

    def clusters(self) -> list[Json]:
        return list(self.do("GET", "rounds/1/board/")["clusters"])

    def export(self, name: str) -> pd.DataFrame:
        return pd.read_csv(io.BytesIO(self.fetch("GET", f"{self.study}exports/{name}.csv")))

    def finish(self) -> None:
        self.do("PUT", "status/", status="finished")
        self.wait_for(self.do("GET", "results/")["job"])

    def verdict(self, question: Json) -> str:
        path = f"/api/projects/crowd/features/{question['feature']}/"
        self.wait_for(self.call("GET", path)["job"])
        return str(self.call("GET", path)["status"])

    def print_comparison(self) -> None:
        report = self.do("GET", "results/")["report"]
        print_table(
            ["Source", f"One item ({report['metric']})", f"Which of two ({report['pairs']} pairs)"],
            [
                [r["name"], _estimate(r["single"]), _estimate(r["pairwise"])]
                for r in report["results"]
            ],
        )
        print(report["summary"], report["note"])


class Person(Client):
    def __init__(self, owner: Owner) -> None:
        super().__init__(owner.url, owner.deadline)
        token = self.call("POST", f"/api/join/{owner.key}/")["token"]
        self.headers["Authorization"] = f"Participant {token}"
        self.waits: list[float] = []  # seconds from sending each answer to having the next task
        self.labels = 0  # that the server acknowledged

    def work(self, reply: Callable[[Json], Json]) -> str:
        """Answer until there is no task, and return the state that they are left in."""
        desk = self.call("POST", "/api/work/")
        while desk["tasks"]:
            task = desk["tasks"][0]
            body = reply(task)
            start = time.perf_counter()
            desk = self.call("PUT", f"/api/work/{task['id']}/", **body)
            self.waits.append(time.perf_counter() - start)
            self.labels += len(body.get("answers", ()))
        return str(desk["state"])


@contextmanager
def project_of(data: Path, *options: str, minutes: float) -> Iterator[Owner]:
    deadline = time.monotonic() + 60 * minutes
    with tempfile.TemporaryDirectory() as home, serve(home) as server:
        for command in (("create", "crowd", data, *options), ("shell", "-v0", "-c", MAKE_OWNER)):
            done = flockstep(home, *command)
            if done.returncode:
                raise RuntimeError(done.stderr)
        yield Owner(server.url, deadline, f"Bearer {done.stdout.strip()}")


def waiting_times(people: list[Person]) -> str:
    cuts = statistics.quantiles([wait for person in people for wait in person.waits], n=20)
    return f"{1000 * cuts[9]:.0f} ms; {1000 * cuts[18]:.0f} ms"


def _estimate(estimate: Json) -> str:
    return "{value:.1%} ({low:.1%} to {high:.1%})".format(**estimate) if estimate else "not asked"

"""A study on a real server of its own, on loopback, as its owner runs it."""

import io
import statistics
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from benchmarks.timing import print_table
from tests.support.caller import Caller, eventually
from tests.support.deployment import Deployment
from tests.support.participants import ScriptedParticipant

Json = Any


class Owner(Caller):
    def start_study(self, **settings: Json) -> None:
        """With people alone: `label_savings` measures what a stand-in saves."""
        studies = "/api/projects/crowd/studies/"
        settings |= {"machine_votes": False, "stop_early": False}
        self.study = f"{studies}{self.call('POST', studies, name='Study', **settings)['id']}/"
        self.key = self.do("GET", "link/")["key"]

    def do(self, method: str, path: str = "", **body: Json) -> Json:
        return self.call(method, self.study + path, **body)

    def wait_until(self, reached: Callable[[Json], bool]) -> None:
        eventually(lambda: reached(self.do("GET")["progress"]), pause=1)

    def see_done(self, job: Json) -> None:
        if (job := self.wait_for(job))["status"] != "done":
            raise RuntimeError(job["message"])

    def invite(self) -> ScriptedParticipant:
        return ScriptedParticipant(self.server, self.key)

    def clusters(self) -> list[Json]:
        return list(self.do("GET", "rounds/1/board/")["clusters"])

    def export(self, name: str) -> pd.DataFrame:
        return pd.read_csv(io.BytesIO(self.fetch("GET", f"{self.study}exports/{name}.csv")))

    def finish(self) -> None:
        self.do("PUT", "status/", status="finished")
        self.see_done(self.do("GET", "results/")["job"])

    def verdict(self, question: Json) -> str:
        path = f"/api/projects/crowd/features/{question['feature']}/"
        self.see_done(self.call("GET", path)["job"])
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


@contextmanager
def project_of(data: Path, *options: str) -> Iterator[Owner]:
    with tempfile.TemporaryDirectory() as folder, Deployment(folder) as deployment:
        deployment.command("create", "crowd", data, *options)
        yield Owner(deployment, deployment.owner.authorization)


def waiting_times(people: list[ScriptedParticipant]) -> str:
    cuts = statistics.quantiles([wait for person in people for wait in person.waits], n=20)
    return f"{1000 * cuts[9]:.0f} ms; {1000 * cuts[18]:.0f} ms"


def _estimate(estimate: Json) -> str:
    return "{value:.1%} ({low:.1%} to {high:.1%})".format(**estimate) if estimate else "not asked"

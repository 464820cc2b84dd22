"""Many participants at once, and many votes, on servers of its own on loopback.

python -m benchmarks.load [--people 200] [--seconds 20] [--votes 1000000] [--only sqlite]
"""

import argparse
import statistics
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import numpy as np
import psutil

from benchmarks.timing import print_table
from tests.support.caller import eventually
from tests.support.deployment import Deployment
from tests.support.drill import PROJECT, Person, Study, write_houses
from tests.support.postgres import Postgres

ROWS = 30_000
SECONDS_BETWEEN_ANSWERS = 2
SAMPLES = 60
QUESTIONS = [f"Is it of kind {number}?" for number in range(10)]


@contextmanager
def deployed(database: str) -> Iterator[Deployment]:
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        settings = {}
        if database == "PostgreSQL":
            postgres = stack.enter_context(Postgres(durable=True))
            settings["DATABASE_URL"] = postgres.database_for(folder)
        deployment = stack.enter_context(Deployment(folder, **settings))
        rng = np.random.default_rng(0)
        more = {f"x{number}": rng.normal(size=ROWS).round(3) for number in range(14)}
        table = write_houses(folder / "houses.csv", ROWS, **more)
        job = deployment.owner.start_import(table, name="Houses", target="price")
        deployment.owner.wait_for(job)
        yield deployment


def settle(deployment: Deployment) -> None:
    """Wait for the scores, and cancel the refits that follow them at leisure."""

    def is_idle() -> bool:
        jobs = deployment.owner.get(f"{PROJECT}jobs/")
        busy = [job for job in jobs if job["status"] in ("queued", "running")]
        for job in busy:
            if job["title"].startswith("Refitting"):
                deployment.owner.call("POST", f"/api/jobs/{job['id']}/cancel/")
        return not busy

    eventually(is_idle)
    worker = psutil.Process(deployment.processes["worker"].pid)
    eventually(lambda: worker.cpu_percent(0.5) < 20)


def milliseconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def answer_on_schedule(person: Person, start: float, count: int) -> list[float]:
    """A wait counts from when the answer was due, so a server that falls behind can't hide it."""
    waits = []
    for turn in range(count):
        due = start + turn * SECONDS_BETWEEN_ANSWERS
        time.sleep(max(due - time.perf_counter(), 0))
        person.label()
        waits.append(1000 * (time.perf_counter() - due))
    return waits


def keep_refreshing(deployment: Deployment, stop: threading.Event) -> int:
    count = 0
    while not stop.is_set():
        job = deployment.owner.call("POST", f"{PROJECT}leaderboard/refresh/")
        while not stop.wait(0.25) and job["status"] in ("queued", "running"):
            job = deployment.owner.get(f"/api/jobs/{job['id']}/")
        assert job["status"] != "failed", job
        count += 1
    return count


def under_load(deployment: Deployment, people: int, seconds: int) -> list[object]:
    """Any error ends the benchmark."""
    study = Study(deployment, *QUESTIONS[:3], max_votes=15)
    crowd = [study.join() for _ in range(people)]
    for person in crowd:
        person.take()
    settle(deployment)
    idle = statistics.median(milliseconds(crowd[0].label) for _ in range(25))  # before any tally
    for position, person in enumerate(crowd):  # people don't all need new tasks at one moment
        for _ in range(position % 6):
            person.label()
    settle(deployment)

    rng, stop = np.random.default_rng(0), threading.Event()
    starts = time.perf_counter() + 1 + rng.uniform(0, SECONDS_BETWEEN_ANSWERS, people)
    turns = [seconds // SECONDS_BETWEEN_ANSWERS] * people
    server = psutil.Process(deployment.processes["server"].pid)
    before = sum(server.cpu_times()[:2])
    with ThreadPoolExecutor(people + 1) as pool:
        refreshes = pool.submit(keep_refreshing, deployment, stop)
        try:
            waits = np.concatenate(list(pool.map(answer_on_schedule, crowd, starts, turns)))
        finally:
            stop.set()
    cpu = 1000 * (sum(server.cpu_times()[:2]) - before) / len(waits)
    _, lost, doubled = study.audit()
    median, p95 = np.percentile(waits, [50, 95])
    times = [f"{value:.1f} ms" for value in (cpu, idle, median, p95)]
    return [f"{len(waits):,}", refreshes.result(), lost, doubled, *times, f"{p95 / idle:.1f}x"]


def handing_out(deployment: Deployment, votes: int) -> list[str]:
    """Medians for a newcomer's first tasks, and for an answer, in a study with this many votes."""
    questions = QUESTIONS[: max(votes // 100_000, 1)]
    study = Study(deployment, *questions, max_items=max(votes // 10 // len(questions), 1000))
    deployment.call("benchmarks.filling.add_votes", study.key, votes)
    people = [study.join() for _ in range(SAMPLES)]
    taking = [milliseconds(person.take) for person in people]
    answering = [milliseconds(person.label) for person in people]
    return [f"{statistics.median(times):.1f} ms" for times in (taking, answering)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=200)
    parser.add_argument("--seconds", type=int, default=20)
    parser.add_argument("--votes", type=int, default=1_000_000, help="0 leaves this part out")
    parser.add_argument("--only", choices=["sqlite", "postgresql"])
    options = parser.parse_args()
    loads, handouts = [], []
    for database in ("SQLite", "PostgreSQL"):
        if options.only in (None, database.lower()):
            with deployed(database) as deployment:
                loads.append([database, *under_load(deployment, options.people, options.seconds)])
                deployment.kill("worker")
                for votes in (1000, options.votes) if options.votes else ():
                    handouts.append([database, f"{votes:,}", *handing_out(deployment, votes)])
    counts = ["Database", "Answers", "Refreshes", "Lost", "Doubled", "Server CPU an answer"]
    print_table([*counts, "Idle median", "Median", "95th percentile", "To idle"], loads)
    if handouts:
        print_table(["Database", "Votes in the study", "First tasks", "An answer"], handouts)


if __name__ == "__main__":
    main()

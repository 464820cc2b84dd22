"""Work for a deployment to do while parts of it fail, and a ledger of what it acknowledged."""

import csv
import io
import random
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from tests.support.caller import Unanswered, eventually
from tests.support.participants import ScriptedParticipant
from tests.support.tables import feature_source, houses

PROJECT = "/api/projects/houses/"
REASONS = ["it is wide", "a big plot", "the house is old", "near the harbour", "much newer"]


def write_houses(path, rows, **more):
    """`tag` shows a participant the row's number, in hundreds."""
    houses(rows).assign(tag=[row / 100 for row in range(rows)], **more).to_csv(path, index=False)
    return path


class Study:
    def __init__(self, deployment, *questions, **settings):
        self.deployment, self.people = deployment, []
        settings = {"name": "Study", "columns": ["tag", "width", "age"], **settings}
        study = deployment.owner.call("POST", f"{PROJECT}studies/", **settings)
        self.id, self.path = study["id"], f"{PROJECT}studies/{study['id']}/"
        self.key = self.call("GET", "link/")["key"]
        if questions:
            self.call("POST", "questions/", questions=[{"text": text} for text in questions])

    def call(self, method, path, **body):
        return self.deployment.owner.call(method, self.path + path, **body)

    def join(self):
        self.people.append(Person(self.deployment, self.key, len(self.people) + 1))
        return self.people[-1]

    def count_labels(self):
        return sum(len(person.labels) for person in self.people)

    def audit(self):
        """The acknowledged labels, those that are lost, and those stored beyond them."""
        export = self.deployment.owner.fetch("GET", f"{self.path}exports/labels.csv")
        stored = Counter(
            (row["person"], row["question"], int(row["row"]), row["answer"])
            for row in csv.DictReader(io.StringIO(export.decode("utf-8-sig")))
        )
        given = Counter(label for person in self.people for label in person.ledger())
        studies = self.deployment.owner.get(f"{PROJECT}studies/")
        [counted] = [study["spent"] for study in studies if study["id"] == self.id]
        extra = max((stored - given).total(), counted - given.total())
        return given.total(), (given - stored).total(), extra


class Person(ScriptedParticipant):
    def __init__(self, deployment, key, number):
        super().__init__(deployment, key)
        self.name, self.random = f"Person {number}", random.Random(number)

    def label(self):
        """Answer the task in hand. If that goes unanswered, calling again sends the same."""
        task = self.desk["tasks"][0]
        self.answer(answers=[task.setdefault("answer", self.random.choice(["yes", "no"]))])
        return True

    def compare(self):
        self.work(lambda _: {"choice": 0, "text": self.random.choice(REASONS)})

    def ledger(self):
        for task, answer in self.labels:
            cells = {cell["name"]: cell["value"] for cell in task["items"][0]["cells"]}
            yield self.name, task["prompt"], round(100 * float(cells["tag"])), answer


class Drill:
    """Each of `imports`, `verdicts`, `clustering` and `voting` starts a job and returns it."""

    def __init__(self, deployment, *, rows=300):
        self.deployment, self.owner = deployment, deployment.owner
        self.table = write_houses(deployment.folder / "houses.csv", rows)
        self.projects, self.features, self.retried = [], [], 0
        job = self.owner.start_import(self.table, name="Houses", target="price", baseline="age")
        assert self.owner.wait_for(job)["status"] == "done"
        self.study = Study(deployment, "Is it wide?", "Is it old?", max_votes=15)

    def imports(self):
        self.projects.append(f"copy-{len(self.projects)}")
        return self.owner.start_import(
            self.table, name=self.projects[-1], target="price", baseline=""
        )

    def verdicts(self):
        name = f"Area {len(self.features)}"
        formula = f'lambda t: t["width"] * t["depth"] ** {1 + len(self.features) / 4}'
        source = feature_source(["width", "depth"], formula, name)
        self.features.append(name)
        return self.owner.call("POST", f"{PROJECT}features/", source=source)["job"]

    def clustering(self):
        study = Study(self.deployment)
        study.join().compare()
        return study.call("POST", "rounds/1/sorting/")

    def voting(self):
        before = self.study.count_labels()
        eventually(lambda: self.study.count_labels() > before)
        self.study.call("POST", "tally/")
        return self.owner.get(f"{PROJECT}jobs/")[0]

    def kill_during(self, activity, victim, *, after):
        """Says whether the job was running at the time. The job must end well in any case."""
        job = getattr(self, activity)()
        was_running = self.restart(victim, during=[job], after=after)
        self.see_through(job)
        return was_running

    def restart(self, victim, *, during, after=0):
        """Kill it once all these jobs have begun. Says whether one of them was still running."""
        for job in during:
            self.owner.wait_for(job, past=["queued"])
        time.sleep(after)
        statuses = [self.owner.get(f"/api/jobs/{job['id']}/")["status"] for job in during]
        self.deployment.kill(victim)
        self.deployment.start(victim)
        return "running" in statuses

    def see_through(self, job):
        """A job that several kills have hit gives up and says so. Then a retry must finish it."""
        ended = self.owner.wait_for(job)
        if "worker died" in ended["message"]:
            self.retried += 1
            ended = self.owner.wait_for(self.owner.call("POST", f"/api/jobs/{job['id']}/retry/"))
        assert ended["status"] == "done", ended

    @contextmanager
    def people_voting(self, count=3, *, pause=0.2):
        stop = threading.Event()

        def vote(person):
            while not stop.wait(pause):
                try:
                    if person.take():
                        person.label()
                except Unanswered:
                    continue
            if person.desk["tasks"]:  # whose answer may have been saved, and not acknowledged
                eventually(person.label)

        with ThreadPoolExecutor(count) as pool:
            voters = [pool.submit(vote, self.study.join()) for _ in range(count)]
            try:
                yield
            finally:
                stop.set()
            for voter in voters:
                voter.result()

    def check(self):
        """Wait for every job, check the ledger, and return the number of labels."""

        def ended():
            jobs = self.owner.get(f"{PROJECT}jobs/")
            return jobs if all(job["status"] not in ("queued", "running") for job in jobs) else None

        for job in eventually(ended):
            self.see_through(job)
        eventually(ended)
        slugs = [project["slug"] for project in self.owner.get("/api/projects/")]
        assert sorted(slugs) == sorted(["houses", *self.projects])
        for slug in slugs:
            assert self.owner.fetch("GET", f"/api/projects/{slug}/rows/").startswith(b"PAR1")
        features = [f for f in self.owner.get(f"{PROJECT}features/") if f["origin"] == "code"]
        assert sorted(feature["name"] for feature in features) == sorted(self.features)
        assert {feature["status"] for feature in features} <= {"accepted", "declined"}
        labels, lost, extra = self.study.audit()
        assert (lost, extra) == (0, 0)
        return labels

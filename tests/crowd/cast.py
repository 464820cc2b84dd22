"""An owner and participants who use the API, and items that show their own row number."""

import zipfile
from io import BytesIO

import numpy as np
import pandas as pd
from PIL import Image
from rest_framework.test import APIClient

from flockstep_crowd.models import Study
from flockstep_platform.projects.store import load_column

ROUND = "Is it round?"
SHOWN = ["tag", "shape", "weight"]


def fruit(rows=60, *, apples=0.5, seed=0):
    """Most apples are round, and most pears long. `tag` is the row's number."""
    rng = np.random.default_rng(seed)
    apple = rng.permutation(np.arange(rows) < apples * rows)
    return pd.DataFrame(
        {
            "tag": np.arange(rows) + 0.5,
            "shape": np.where(apple ^ (np.arange(rows) % 5 == 4), "round", "long"),
            "weight": rng.normal(150, 20, rows).round(1),
            "kind": np.where(apple, "apple", "pear"),
        }
    )


def picture_zip(folder, count=24):
    path = folder / "pictures.zip"
    with zipfile.ZipFile(path, "w") as archive:
        for n in range(count):
            kind = ("otter", "heron")[n % 2]
            exif = Image.Exif()
            exif[0x010E] = f"A fine {kind}"
            with archive.open(f"{kind}/{kind}-{n}.jpg", "w") as file:
                colour = (25 * (n % 10), 25 * (n // 10 % 10), 25 * (n // 100))
                Image.new("RGB", (32, 24), colour).save(file, "JPEG", exif=exif)
    return path


def cells(item):
    return {cell["name"]: cell["value"] for cell in item["cells"]}


def rows_of(task):
    return [int(float(cells(item)["tag"])) for item in task["items"]]


def truthful(task):
    return ["yes" if cells(item)["shape"] == "round" else "no" for item in task["items"]]


def ok(response):
    assert response.status_code < 300, response.content
    return response.json() if response.content else None


def refusal(response):
    assert response.status_code == 400, response.content
    return response.json()["detail"]


class Person:
    def __init__(self, token):
        self.api = APIClient(headers={"Authorization": f"Participant {token}"})

    def desk(self):
        return ok(self.api.post("/api/work/"))

    def task(self):
        return self.desk()["tasks"][0]

    def put(self, task, **reply):
        return self.api.put(f"/api/work/{task['id']}/", reply, format="json")

    def answer(self, task, **reply):
        return ok(self.put(task, **reply))

    def work(self, reply, *, most=10_000):
        """Answer until nothing is left, and return the tasks."""
        done, desk = [], self.desk()
        while desk["tasks"] and len(done) < most:
            done.append(desk["tasks"][0])
            desk = self.answer(done[-1], **reply(done[-1]))
        return done

    def compare(self, *reasons):
        texts = iter(reasons)
        most = len(reasons) or 10_000
        return self.work(lambda _: {"choice": 0, "text": next(texts, "it is round")}, most=most)

    def label(self, answers=truthful, *, most=10_000, seconds=2):
        return self.work(lambda task: {"answers": answers(task), "seconds": seconds}, most=most)


class Running:
    """A study, as its owner's API client sees it."""

    def __init__(self, api, project, **settings):
        self.api, self.project = api, project
        studies = f"/api/projects/{project.slug}/studies/"
        self.id = ok(api.post(studies, {"name": "Fruit", **settings}, format="json"))["id"]
        self.url, self.page = f"{studies}{self.id}/", f"/p/{project.slug}/crowd/{self.id}/"
        self.key = self.get("link/")["key"]

    @property
    def record(self):
        return Study.objects.get(pk=self.id)

    def send(self, method, path, **body):
        return getattr(self.api, method)(self.url + path, body, format="json")

    def do(self, method, path, **body):
        return ok(self.send(method, path, **body))

    def get(self, path=""):
        return ok(self.api.get(self.url + path))

    def knock(self, **body):
        return APIClient().post(f"/api/join/{self.key}/", body, format="json")

    def join(self, **body):
        return Person(ok(self.knock(**body))["token"])

    def ask(self, text=ROUND, cluster=None):
        [question] = self.do("post", "questions/", questions=[{"text": text, "cluster": cluster}])
        return f"questions/{question['id']}/"

    def board(self, number=1):
        return self.get(f"rounds/{number}/board/")

    def export(self, name):
        response = self.api.get(f"{self.url}exports/{name}.csv")
        return pd.read_csv(BytesIO(response.getvalue()), keep_default_na=False)

    def column(self, name=ROUND):
        return load_column(self.project, self.project.columns.get(name=name))

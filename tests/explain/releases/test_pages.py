"""Making, comparing and using releases through pages and the API."""

import io
import re
from datetime import timedelta

import pandas as pd
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from flockstep_explain.releases.job_kinds import MAKE, PREDICT
from flockstep_explain.releases.models import Batch
from flockstep_explain.releases.services import BATCH_DAYS
from flockstep_platform.jobs.runner import finish
from flockstep_platform.signals import tidying
from tests.explain.releases.tools import address
from tests.support.tables import AREA, feature_source, houses

NASTY = "=1+1<script>alert(1)</script>"


def test_only_reviewers_release_and_only_members_look(
    project, client_of, api_of, reviewer, contributor, outsider
):
    page, api = f"/p/{project.slug}/releases/", f"/api/projects/{project.slug}/releases/"
    assert client_of(contributor).post(f"{page}new/").status_code == 403
    assert api_of(contributor).post(api).status_code == 403
    assert b"No release yet" in client_of(contributor).get(page).content
    for _ in range(2):  # a double click
        client_of(reviewer).post(f"{page}new/", {"note": "First"})
    finish(project.jobs.filter(kind=MAKE.name))
    assert [one["note"] for one in api_of(contributor).get(api).json()] == ["First"]
    for rest in ("", "1/", "1/folder.zip", "1/report.html", "1/predict/", "compare/?new=1&old=1"):
        assert client_of(contributor).get(page + rest).status_code == 200
        assert client_of(outsider).get(page + rest).status_code == 404


def test_with_no_accepted_feature_there_is_nothing_to_release(make_project, api_of, owner):
    response = api_of(owner).post(f"/api/projects/{make_project(baseline=()).slug}/releases/")
    assert "nothing to release" in response.json()["detail"]


def test_releases_are_compared_without_opening_the_holdout(
    make_project, accept, release_of, api_of, client_of, contributor
):
    project = make_project(houses(1000), baseline=("age", "district"))
    first = release_of(project)
    accept(project, AREA)
    second = release_of(project)
    compared = api_of(contributor).get(address(second, "since/1/")).json()
    scores = [release.findings["holdout"]["score"]["value"] for release in (first, second)]
    assert compared["holdout"]["change"]["value"] == pytest.approx(scores[1] - scores[0])
    assert (compared["added"], compared["removed"], compared["kept"]) == (["Area"], [], 2)
    assert "release 2 is better than release 1" in compared["summary"]
    assert b"opened 2 times" in client_of(contributor).get(f"/p/{project.slug}/releases/").content


def test_the_report_stands_alone_and_users_text_stays_text(
    project, accept, release_of, client_of, contributor
):
    accept(project, feature_source(["width", "depth"], "lambda t: t.prod(axis=1)", NASTY))
    release, client = release_of(project, note=NASTY), client_of(contributor)
    report = client.get(f"{release.get_absolute_url()}report.html").content.decode()
    assert "<script" not in report and not re.search(r'(src=|href=|url\()(?!"data:)', report)
    assert "The predicted price falls with age" in report and "&lt;script&gt;" in report

    def export(name, read):
        return read(io.BytesIO(client.get(f"/p/{project.slug}/exports/{name}").getvalue()))

    assert f"'{NASTY}" in export("features.csv", pd.read_csv).columns
    assert f"'{NASTY}" in list(export("leaderboard.csv", pd.read_csv)["name"])
    assert NASTY in list(export("leaderboard.parquet", pd.read_parquet)["name"])
    matrix = export("features.parquet", pd.read_parquet)
    table = houses().iloc[matrix["row"] - 1]
    assert matrix[NASTY].tolist() == (table["width"] * table["depth"]).tolist()
    assert matrix["price"].tolist() == table["price"].tolist()


def test_an_upload_is_predicted_for_its_sender_alone(
    make_project, release_of, client_of, api_of, contributor, owner
):
    table = houses().assign(ref=[f"{n:05}" for n in range(400)])
    project = make_project(table, id="ref", baseline=("age", "district"))
    release, client = release_of(project), client_of(contributor)

    def send(text):
        file = SimpleUploadedFile("new.csv", text.encode())
        url = client.post(f"{release.get_absolute_url()}predict/", {"file": file}).url
        finish(project.jobs.filter(kind=PREDICT.name))
        return url

    url = send("district;ref;age\nharbour;007;3\nmill;=A1;70\n")
    assert "district: harbour (+" in client.get(url).content.decode()
    lines = client.get(f"{url}predictions.csv").getvalue().decode("utf-8-sig").splitlines()
    assert [line.split(",")[0] for line in lines] == ["ref", "007", "'=A1"]
    assert client_of(owner).get(url).status_code == 404

    assert "holds “private”" in client.get(send("district,age\nmill,private\n")).content.decode()
    assert b"private" not in api_of(owner).get(f"/api/projects/{project.slug}/jobs/").content

    api, file = api_of(owner), SimpleUploadedFile("new.csv", b"district,age\nmill,3\n")
    batch = api.post(address(release, "batches/"), {"file": file, "reasons": 1}).json()["id"]
    finish(project.jobs.filter(kind=PREDICT.name))
    stored = api.get(address(release, f"batches/{batch}/predictions.parquet")).getvalue()
    assert list(pd.read_parquet(io.BytesIO(stored))) == ["prediction", "reason_1"]

    kept = Batch.objects.get(pk=batch).predictions_file
    Batch.objects.update(created_at=timezone.now() - timedelta(days=BATCH_DAYS))
    tidying.send(None)
    assert not Batch.objects.exists() and not default_storage.exists(kept)

import io
import json
import zipfile

import numpy as np
import pandas as pd
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command

from flockstep.errors import InputError
from flockstep.tables.schema import Kind
from flockstep_features.judging import verdicts
from flockstep_features.judging.computing import check_source
from flockstep_features.models import Event, Feature, Origin
from flockstep_features.review.decisions import Decision, decide, open_decisions
from flockstep_features.stored.values import load_values
from flockstep_features.stored.versions import history
from flockstep_features.submitting.starters import question_starter, starters
from flockstep_features.submitting.submissions import submit_column, submit_source
from flockstep_platform.jobs.runner import run_job
from flockstep_platform.models import Job
from flockstep_platform.projects.store import load_problem, stage_column
from tests.support.features import judged
from tests.support.tables import AREA, feature_source, houses


def submit(tmp_path, *sources, options=()):
    files = [tmp_path / f"f{i}.py" for i in range(len(sources))]
    for file, source in zip(files, sources, strict=True):
        file.write_text(source)
    out = io.StringIO()
    call_command("submit", "houses", *map(str, files), "--json", *options, stdout=out)
    return [json.loads(line) for line in out.getvalue().splitlines()]


def test_the_command_judges_files_in_order(project, tmp_path):
    lines = submit(tmp_path, AREA, AREA.replace("Area", "Twin"), feature_source("noise"), "def (:")
    assert [line["status"] for line in lines] == ["accepted", "declined", "declined", "invalid"]
    assert lines[0]["gain"] > 0.1
    assert "Area" in lines[1]["message"]
    assert (lines[3]["line"], lines[3]["gain"], lines[3]["name"]) == (1, None, "f3")


@pytest.mark.parametrize("options", [[], ["--dry-run"]])
def test_a_file_that_is_too_large_holds_up_no_other(project, tmp_path, options):
    large, good = submit(tmp_path, "#" * 258_000, AREA, options=options)
    assert (large["status"], good["status"]) == ("invalid", "accepted")
    assert "takes 258 kB; the limit is 200 kB" in large["message"]


def test_a_zip_is_judged_around_its_unreadable_files(project, owner, client_of, run_jobs):
    with zipfile.ZipFile(archive := io.BytesIO(), "w") as files:
        files.writestr("user_ada/area.py", AREA)
        files.writestr("user_ada/large.py", "#" * 258_000)
        files.writestr("user_ada/wide.py", AREA.encode("utf-16"))
    client, file = client_of(owner), SimpleUploadedFile("contrib.zip", archive.getvalue())
    client.post("/p/houses/features/upload/", {"file": file})
    run_jobs()
    statuses = dict(project.features.filter(credit="ada").values_list("name", "status"))
    assert statuses == {"Area": "accepted", "large": "invalid", "wide": "invalid"}
    assert "258 kB" in client.get(project.features.get(name="large").get_absolute_url()).text


def test_the_command_records_no_second_copy_of_a_file(project, tmp_path):
    submit(tmp_path, AREA, feature_source("noise"))
    again = submit(tmp_path, AREA, feature_source("noise"))
    assert [line["status"] for line in again] == ["declined", "declined"]
    assert "Area" in again[0]["message"]
    assert project.features.filter(origin="code").count() == 2


def test_a_dry_run_foretells_a_batch_and_records_no_feature(project, tmp_path):
    before = Feature.objects.count(), Event.objects.count(), Job.objects.count()
    lines = submit(tmp_path, AREA, AREA, options=["--dry-run"])
    assert [line["status"] for line in lines] == ["accepted", "declined"]
    assert (Feature.objects.count(), Event.objects.count(), Job.objects.count()) == before


def test_two_submissions_at_once_are_not_both_accepted(project, monkeypatch):
    first = submit_source(project=project, source=AREA)
    second = submit_source(project=project, source=AREA.replace("Area", "Twin"))
    real_judge = verdicts.judge

    def overtaken(**arguments):
        judgement = real_judge(**arguments)
        run_job(second.job_id)  # only the first time: a job runs once
        return judgement

    monkeypatch.setattr(verdicts, "judge", overtaken)
    run_job(first.job_id)
    statuses = dict(project.features.filter(origin="code").values_list("name", "status"))
    assert statuses == {"Twin": "accepted", "Area": "declined"}


def test_resubmitting_a_name_makes_a_version_and_removes_nothing_accepted(project, contributor):
    broken = judged(project, AREA.replace('t["depth"]', 't["dept"]'), author=contributor)
    good = judged(project, AREA, author=contributor)
    same = judged(project, AREA + "# tidied\n", author=contributor, previous=broken)
    good.refresh_from_db()
    assert [(v.feature.version, v.feature.status) for v in history(good)] == [
        (3, "declined"),
        (2, "accepted"),
        (1, "invalid"),
    ]
    assert history(good)[0].diff.endswith("+# tidied")
    assert set(project.features.filter(origin="code").listed()) == {good, same}


def test_sending_the_same_source_again_gives_the_same_feature_until_the_model_changes(
    project, contributor, run_jobs
):
    def send(source):
        return submit_source(project=project, source=source, author=contributor)

    noise = send(feature_source("noise"))
    assert send(feature_source("noise")) == noise
    run_jobs()
    assert send(feature_source("noise")) == noise
    area = judged(project, AREA, author=contributor)
    assert (send(AREA), area.status) == (area, "accepted")
    assert send(feature_source("noise")) != noise


def test_only_its_author_makes_a_version(project, contributor, reviewer):
    theirs = judged(project, AREA, author=contributor)
    assert judged(project, AREA, author=reviewer).version == 1
    with pytest.raises(InputError, match="Fork"):
        submit_source(project=project, source=AREA, author=reviewer, previous=theirs)


def test_a_contrib_zip_credits_each_author(project, owner, api_of, run_jobs):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as files:
        files.writestr("contrib/user_ada/__init__.py", "")
        files.writestr("contrib/user_ada/feature_area.py", AREA.replace("flockstep", "ballet"))
        files.writestr("contrib/user_bob/feature_noise.py", feature_source("noise"))
    file = SimpleUploadedFile("contrib.zip", archive.getvalue())
    api_of(owner).post("/api/projects/houses/features/upload/", {"file": file})
    run_jobs()
    found = api_of(owner).get("/api/projects/houses/features/", {"q": "ADA width"}).json()
    assert [(f["name"], f["author"], f["status"]) for f in found] == [("Area", "ada", "accepted")]
    assert project.features.get(name="noise").credit == "bob"


def test_new_answers_reach_the_features_that_read_them(project, run_jobs):
    table = houses()

    def answer(values, column=None):
        column = stage_column(project, values, kind=Kind.BOOLEAN, name="Big?", replacing=column)
        column.save()
        feature = submit_column(column=column, origin=Origin.CROWD, credit="Study")
        run_jobs()
        return column, Feature.objects.get(pk=feature.pk)

    def stored():
        reader.refresh_from_db()
        return load_values(project, reader).frames[0].iloc[:, 0].tolist()

    column, question = answer(table["noise"] > 0)
    reader = judged(project, feature_source("Big?", "lambda big: big * 2.0"))
    assert (question.status, reader.status) == ("declined", "declined")

    big = table["width"] * table["depth"] > 150
    column, question = answer(big, column)
    assert question.status == "accepted"
    assert stored() == (big * 2.0).iloc[load_problem(project).rows].tolist()

    for decision in (Decision.ACCEPT, Decision.RETIRE):
        if decision in open_decisions(reader):
            decide(feature=reader, decision=decision, reason="For now", reviewer=None)
    answer(~big, column)
    decide(feature=reader, decision=Decision.RESTORE, reason="After all", reviewer=None)
    run_jobs()
    assert stored() == (~big * 2.0).iloc[load_problem(project).rows].tolist()


def test_every_starter_passes_the_checks_whatever_the_columns_are_called(make_project):
    table = houses(120).rename(columns={"width": 'say "hi"', "district": "it's\\n"})
    table["review"] = [f"A good and quiet house, number {i}, near the shops" for i in range(120)]
    table["sold"] = pd.date_range("2024-01-01", periods=120).strftime("%Y-%m-%d")
    table.loc[::7, "depth"] = np.nan
    project = make_project(table)
    offered = starters(list(project.columns.all()))
    offered.append(question_starter('Is it "quiet"?', project.columns.get(name="review")))
    assert len(offered) == 8
    assert [check_source(project, starter.source).failure for starter in offered] == [None] * 8


def test_the_starter_that_reads_labels_gives_a_column_for_each_of_many_classes(make_project):
    table = houses(120)
    project = make_project(table.assign(price=pd.qcut(table["price"], 3, labels=[*"abc"])))
    starter = next(s for s in starters(project.columns.all()) if "labels" in s.title)
    assert check_source(project, starter.source).values.frames[0].shape[1] == 3


def test_the_api_never_gives_out_the_holdout_or_an_unavailable_column(
    make_project, contributor, api_of
):
    project = make_project(houses(1000).assign(row=range(1000)), exclude=("colour",))
    rows = pd.read_parquet(
        io.BytesIO(api_of(contributor).get(f"/api/projects/{project.slug}/rows/").content)
    )
    assert sorted(rows["row"]) == sorted(load_problem(project).rows)
    assert (len(rows), "colour" in rows, "price" in rows) == (800, False, True)

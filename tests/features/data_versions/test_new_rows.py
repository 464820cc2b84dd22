import numpy as np
import pandas as pd
import pytest
from django.core.files.storage import default_storage
from django.core.files.uploadedfile import SimpleUploadedFile
from django.core.management import call_command
from PIL import Image

from flockstep.errors import InputError
from flockstep.tables.problem import HOLDOUT
from flockstep.tables.schema import Kind
from flockstep_features.data_versions import drafts
from flockstep_features.judging import verdicts
from flockstep_features.models import Origin, Status
from flockstep_features.stored.values import load_values
from flockstep_features.submitting.submissions import submit_column, submit_source
from flockstep_platform.errors import TableChanged
from flockstep_platform.jobs.runner import run_job
from flockstep_platform.models import Project, Upload
from flockstep_platform.projects import store
from flockstep_platform.projects.images import image_file
from tests.features.data_versions.shop import append
from tests.support.features import judged
from tests.support.tables import AREA, feature_source, houses


def test_features_answers_and_every_view_follow_the_new_rows(
    project, tmp_path, run_jobs, api_of, client_of, owner
):
    area = judged(project, AREA)
    answers = pd.Series(houses()["width"] > 12, dtype="boolean")
    asked = store.stage_column(project, answers, kind=Kind.BOOLEAN, name="Is it wide?")
    asked.save()
    submit_column(column=asked, origin=Origin.CROWD, credit="Study")
    api, base = api_of(owner), f"/api/projects/{project.slug}/"
    pages = ["", "data/", "data/versions/", "leaderboard/", "workbench/", f"features/{area.pk}/"]

    def look():
        for _ in range(2):  # the first look starts the jobs
            run_jobs()
            found = [client_of(owner).get(f"/p/{project.slug}/{p}", follow=True) for p in pages]
            assert [page.status_code for page in found] == [200] * len(pages)
        return api.get(base + "leaderboard/").json()

    before, old_splits = look(), store.load_splits(project)
    file = SimpleUploadedFile("more.csv", houses(200, seed=1).to_csv(index=False).encode())
    assert api.post(base + "versions/", {"file": file}, format="multipart").status_code == 202
    after = look()
    for changed in (project, area, asked):
        changed.refresh_from_db()

    table = pd.concat([houses(), houses(200, seed=1)])
    np.testing.assert_allclose(
        load_values(project, area).frames[0]["Area"], table.width * table.depth
    )
    assert store.load_column(project, asked).tolist() == [*answers, *[pd.NA] * 200]
    assert store.load_splits(project)["part"][:400].equals(old_splits["part"])
    assert (before["rows"], after["rows"]) == (400, 600) and before["score"] != after["score"]
    assert [v["n_rows"] for v in api.get(base + "versions/").json()] == [600, 400]
    assert judged(project, AREA.replace("Area", "Again")).flags == ["duplicate"]


def test_new_rows_are_read_with_the_tables_types(make_project, tmp_path):
    old = houses(60).assign(code=["A1", "7"] * 30, sold=["Yes", "No"] * 30, lift=[True, False] * 30)
    project = make_project(old, target="sold")
    new = houses(2, seed=1).assign(
        code=["7", "08"], sold=[" YES", None], lift=["no", None], extra=1
    )
    assert append(project, new.rename(columns={"age": "Age "}).iloc[:, ::-1], tmp_path) == ""
    added = store.load_table(project).iloc[60:]
    assert added["code"].tolist() == ["7", "08"] and added["lift"].tolist() == [False, pd.NA]
    assert added["sold"].iloc[0] == "Yes" and project.n_labelled == 61
    assert "“extra”" in " ".join(project.versions.first().notes)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda new: new.drop(columns="age"), "lack 1 column of the table: “age”"),
        (lambda new: new.assign(district="marsh"), "holds “marsh”, but the project's classes"),
        (lambda new: new.assign(age="old"), "“age” should be a number, but row 1 holds “old”"),
        (lambda new: new.assign(id=range(20)), "Give new rows new ids"),
        (lambda new: houses(80).assign(id=range(80))[:9], "nothing to add"),
    ],
)
def test_a_refused_file_changes_nothing(make_project, tmp_path, change, message):
    project = make_project(houses(80).assign(id=range(80)), target="district", id="id")
    before = Project.objects.values().get()
    assert message in append(project, change(houses(20, 1).assign(id=range(80, 100))), tmp_path)
    assert Project.objects.values().get() == before


@pytest.mark.parametrize("setup", [{}, {"id": "id"}])
def test_rows_that_the_table_has_are_not_doubled(make_project, tmp_path, setup):
    table = houses(100).assign(id=range(100)) if setup else houses(100)
    project = make_project(table[:60], **setup)
    assert append(project, table[40:], tmp_path) == ""
    pd.testing.assert_frame_equal(store.load_table(project), table)


def test_long_ids_never_lose_digits(make_project, tmp_path):
    project = make_project(houses(40).assign(id=2**60 + np.arange(40)))
    assert "too long" in append(project, houses(3, 1).assign(id=None), tmp_path)


def test_equal_rows_are_kept_where_the_table_is_full_of_them(make_project, tmp_path):
    table = pd.DataFrame({"size": [1, 2, 3] * 20, "sold": ["yes", "no"] * 30})
    project = make_project(table, target="sold")
    assert append(project, pd.DataFrame({"size": [1, 4], "sold": "yes"}), tmp_path) == ""
    assert project.n_rows == 62


def test_a_feature_that_fails_on_new_rows_stops_them_only_if_the_model_needs_it(project, tmp_path):
    idle = judged(project, feature_source("noise", "lambda x: 1 / x", "Idle"))
    needed = judged(
        project, AREA.replace('* t["depth"]', '* t["depth"] ** 2 / t["depth"] + 1 / t["width"]')
    )
    assert (idle.status, needed.status) == (Status.DECLINED, Status.ACCEPTED)
    assert "the model needs “Area”" in append(project, houses(5, 1).assign(width=0), tmp_path)
    assert project.n_rows == 400 and project.columns.first().version == 1
    assert append(project, houses(5, 1).assign(noise=0), tmp_path) == ""
    idle.refresh_from_db()
    assert idle.status == Status.INVALID and "infinite" in idle.message and not idle.has_values


def test_a_verdict_under_way_starts_again_on_the_new_version(project, tmp_path, monkeypatch):
    feature, judge = submit_source(project=project, source=AREA), verdicts.judge

    def judge_while_rows_arrive(**arguments):
        monkeypatch.undo()
        judgement = judge(**arguments)
        assert append(project, houses(50, 1), tmp_path) == ""
        return judgement

    monkeypatch.setattr(verdicts, "judge", judge_while_rows_arrive)
    assert run_job(feature.job_id) and run_job(feature.job_id)
    feature.refresh_from_db()
    assert len(load_values(project, feature).frames[0]) == 450


def test_a_feature_accepted_meanwhile_is_caught_up_with(project, tmp_path, monkeypatch):
    stale, late, present = Project.objects.get(), [], drafts.Draft._present

    def present_before_a_submission(draft):
        monkeypatch.undo()
        found = present(draft)
        late.append(judged(stale, AREA))
        return found

    monkeypatch.setattr(drafts.Draft, "_present", present_before_a_submission)
    assert append(project, houses(50, 1), tmp_path) == ""
    late[0].refresh_from_db()
    assert len(load_values(project, late[0]).frames[0]) == 450
    with pytest.raises(TableChanged):
        load_values(stale, late[0])


def test_the_holdout_keeps_its_rows_and_its_share(make_project, tmp_path, run_jobs):
    project = make_project(houses(1000), baseline=())
    judged(project, AREA)
    run_jobs()
    sealed = store.load_splits(project)["part"] == HOLDOUT
    assert append(project, houses(500, 1), tmp_path) == ""
    assert (store.load_splits(project)["part"][:1000] == HOLDOUT).equals(sealed)
    assert project.n_holdout == 300
    run_jobs()  # with no baseline, what was kept of the old scores must not be used either


def test_pictures_are_added_from_class_folders_by_the_command(make_project, tmp_path, capsys):
    def folder(name, shades):
        for shade in shades:
            path = tmp_path / name / ("odd" if shade % 2 else "even") / f"{shade}.png"
            path.parent.mkdir(parents=True, exist_ok=True)
            Image.new("L", (8, 8), shade * 9).save(path)
        return tmp_path / name

    project = make_project(folder("old", range(14)), target="label")
    call_command("append", project.slug, str(folder("new", range(10, 20))))
    call_command("versions", project.slug)
    assert ",20,20,0,Added 6 rows\n" in capsys.readouterr().out
    project.refresh_from_db()
    names = store.load_table(project)["image"]
    assert names.is_unique and all(default_storage.exists(image_file(project, n)) for n in names)
    with pytest.raises(InputError, match="nothing to add"):
        call_command("append", project.slug, str(tmp_path / "new"))
    assert not Upload.objects.exists()


@pytest.mark.parametrize("setup", [{"id": "ref"}, {"time": "day"}, {"group": "day"}, {}])
@pytest.mark.parametrize("target", ["price", "sold"])
def test_labels_that_were_missing_can_come_later(make_project, tmp_path, setup, target):
    table = houses(100).assign(sold=["Yes", "No"] * 50, ref=[f"h{n}" for n in range(100)])
    table["day"] = pd.Timestamp("2024-01-01") + pd.to_timedelta(np.arange(100) // 2, "D")
    old = table[:90].assign(**{target: table[target][:90].mask(np.arange(90) % 3 == 0)})
    project = make_project(old, target=target, baseline=("age",), **setup)
    before = store.load_splits(project)["part"]

    assert append(project, table[::-1], tmp_path) == ""
    assert project.versions.first().summary == "Added 10 rows and 30 labels"
    splits, expected = (
        store.load_splits(project),
        table[target].iloc[[*range(90), *range(99, 89, -1)]],
    )
    assert store.load_table(project)[target].tolist() == expected.tolist()
    assert splits["y"].tolist() == list(expected == "Yes" if target == "sold" else expected)
    assert (project.n_rows, project.n_labelled) == (100, 100)
    assert "time" in setup or splits["part"][:90][before >= 0].equals(before[before >= 0])
    assert (splits.groupby("unit")["part"].nunique() == 1).all()
    assert "nothing to add" in append(project, table, tmp_path)

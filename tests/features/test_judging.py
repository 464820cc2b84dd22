import numpy as np
import pandas as pd
import pytest
from django.core.files.storage import default_storage

from flockstep.model import quick
from flockstep.model.quick import fit_reference
from flockstep.model.values import FeatureValues
from flockstep.verdicts.budget import Budget
from flockstep_features.judging import bench, verdicts
from flockstep_features.models import Feature, Origin, Status
from flockstep_features.stored.changes import set_status
from flockstep_features.stored.fits import store_scores, stored_scores
from flockstep_features.stored.values import load_accepted, load_values, save_values
from flockstep_platform.projects.store import development_rows, load_problem
from flockstep_platform.storage.files import files_under
from tests.support.tables import houses


def column(project, name):
    return FeatureValues((development_rows(project, project.columns.filter(name=name)),))


def judge(project, read, name="New", **details):
    values = details.pop("values", None) or column(project, read)
    feature = details.pop("feature", None) or Feature(id=-1, name=name, inputs=[read])
    batch = [(feature, values)]
    return verdicts.judge(project=project, batch=batch, budget=Budget(), dry_run=True)[0][0]


def test_a_verdict_names_its_twin_and_the_revision_and_changes_no_feature(project):
    before = list(Feature.objects.values())
    judgement = judge(project, "age")
    assert (judgement.status, judgement.flags) == (Status.DECLINED, ["duplicate"])
    assert judgement.twin_id == project.features.get(name="age").pk
    assert judgement.judged_against == load_accepted(project)[0]
    assert list(Feature.objects.values()) == before


def test_the_same_information_is_not_accepted_twice(project):
    first = judge(project, "width")
    assert first.status == Status.ACCEPTED
    files = save_values(project, column(project, "width"))
    feature = Feature(project=project, name="Width", origin=Origin.CODE, values_files=files)
    set_status(feature, Status.ACCEPTED, reason="")

    frame = column(project, "width").frames[0]
    blurred = FeatureValues((frame + np.random.default_rng(0).normal(0, 0.5, frame.shape),))
    second = judge(project, "width", values=blurred)
    assert (second.status, second.twin_id) == (Status.DECLINED, feature.pk)
    assert second.judged_against > first.judged_against
    assert judge(project, "width", feature=feature).status == Status.ACCEPTED


def test_stored_scores_spare_the_fit_and_belong_to_one_accepted_set(project, monkeypatch):
    accepted = load_accepted(project)[1]
    scores = fit_reference(
        load_problem(project), [load_values(project, f) for f in accepted]
    ).scores
    store_scores(project, accepted, scores)
    monkeypatch.setattr(bench, "reference_of", lambda *_: pytest.fail("fitted again"))
    assert judge(project, "width").status == Status.ACCEPTED
    assert stored_scores(project, accepted[:1]) is None


def test_a_duplicate_needs_no_fit_and_a_second_try_needs_no_refit(project, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(quick, "FoldFit", lambda *_: pytest.fail("fitted"))
        assert judge(project, "age").flags == ["duplicate"]
    first = judge(project, "noise")
    monkeypatch.setattr(quick, "FoldFit", lambda *_: pytest.fail("fitted again"))
    assert judge(project, "noise", name="Renamed") == first


def test_a_half_written_score_file_is_replaced(project):
    accepted = load_accepted(project)[1]
    store_scores(project, accepted, np.zeros((400, 1)))
    (name,) = (name for name in files_under(project.folder) if name.endswith(".npy"))
    with default_storage.open(name, "r+b") as file:
        file.truncate(200)
    assert judge(project, "width").status == Status.ACCEPTED
    assert stored_scores(project, accepted).all()


def test_a_leaky_baseline_column_is_flagged_and_vouches_for_nothing(make_project):
    table = houses()
    table["final bid"] = table["price"] + np.random.default_rng(1).normal(0, 50, len(table))
    project = make_project(table)
    concerns = verdicts.flag_baseline(project)
    assert list(concerns) == [project.features.get(name="final bid").pk]

    project.features.filter(name="final bid").update(leak_concern="In doubt")
    price = FeatureValues((pd.DataFrame(load_problem(project).y),))
    judgement = judge(project, "final bid", values=price)
    assert (judgement.status, judgement.flags) == (Status.HELD, ["leak"])
    assert "known at the time a prediction is made" in judgement.next_step

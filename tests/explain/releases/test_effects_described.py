"""A release's findings describe the model that predicts."""

import numpy as np
import pytest

from flockstep_explain.releases import inspecting
from flockstep_explain.releases.models import Fit
from flockstep_explain.workbench.analysis import direction


def test_the_features_are_described_by_the_strong_model(project, release_of, monkeypatch):
    models, describe = [], inspecting.describe_features
    monkeypatch.setattr(
        inspecting, "describe_features", lambda *given: models.append(given) or describe(*given)
    )
    release = release_of(project, quick=False)
    ((bench, model),) = models
    assert model.final.text == Fit(release).runnable().trees.text

    matrix = np.hstack([fitted.training for fitted in model.features])
    shap = model.final.booster.predict(matrix, pred_contrib=True)[:, :-1]
    sizes = dict(zip([f.feature.id for f in model.features], np.abs(shap).mean(0), strict=True))
    listed = release.findings["features"]
    assert [one["id"] for one in listed] == sorted(sizes, key=sizes.get, reverse=True)
    for one in listed:
        assert one["importance"] == pytest.approx(sizes[one["id"]] / max(sizes.values()))
        assert one["size"] == bench.size(sizes[one["id"]])
    assert "falls with age" in next(one["effect"] for one in listed if one["name"] == "age")
    report = (release.open_folder() / "report.html").read_text()
    assert "those of this release's blend" in report

    monkeypatch.setattr(direction, "FLAT", 100)  # every curve now counts as flat
    for one in describe(bench, model):
        assert ("the model uses this feature" in one.effect) == (sizes[one.id] > 0)

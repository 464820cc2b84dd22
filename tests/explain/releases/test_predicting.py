"""A release gives the same predictions wherever it is asked, however the rows arrive."""

import io
import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone, is_classifier
from sklearn.metrics import get_scorer, r2_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeRegressor

import flockstep
from flockstep.errors import InputError
from flockstep.release.earlier_rows import EARLIER_ROWS
from flockstep_explain.releases.models import Fit
from flockstep_platform.projects.store import load_problem
from tests.explain.releases.tools import address, by_api, by_command, saved
from tests.support.tables import AREA, feature_source, houses

LEARNER = """
import dataclasses
from flockstep import Feature

SEEN = {}

@dataclasses.dataclass
class Middle:
    value: float = 0.0

class Centred:
    def fit(self, x):
        SEEN["spread"] = x.std()
        self.middle = middle = Middle(x.median())
        self.shift = lambda values: values - middle.value
        return self

    def transform(self, x):
        return self.shift(x) / SEEN["spread"]

feature = Feature("width", [lambda x: x * 2, lambda x: x + 1, Centred()], name="Centred")
"""
ENCODED = """
from ballet import Feature
from ballet.eng.external import TargetEncoder
feature = Feature("street", TargetEncoder(), name="Street price")
"""


def test_the_kit_the_command_and_the_api_agree(
    project, accept, release_of, api_of, contributor, tmp_path
):
    accept(project, AREA)
    accept(project, LEARNER)
    release = release_of(project)
    path, new = saved(release, tmp_path), houses(150, seed=1)
    model = flockstep.load_release(path)
    expected = model.predict(new)

    assert r2_score(new["price"], expected) > 0.75
    assert by_command(path, new[new.columns[::-1]])["prediction"].tolist() == expected.tolist()
    assert by_command(path, new[7:8])["prediction"].tolist() == [expected[7]]
    answers = by_api(api_of(contributor), release, new, reasons=10)
    assert [answer["prediction"] for answer in answers] == expected.tolist()
    bases = [a["prediction"] - sum(r["contribution"] for r in a["reasons"]) for a in answers]
    assert np.ptp(bases) < 1e-6
    districts = [r["value"] for a in answers for r in a["reasons"] if r["name"] == "district"]
    assert districts == new["district"].tolist()

    width = houses()["width"][load_problem(project).rows]
    centred = (new["width"] - width.median()) / width.std()
    assert model.transform(new)["Centred"].tolist() == pytest.approx(centred.tolist())
    assert clone(pickle.loads(pickle.dumps(model))).predict(new).tolist() == expected.tolist()
    other = make_pipeline(model, DecisionTreeRegressor(max_depth=6, random_state=0))
    assert other.fit(houses(), houses()["price"]).score(new, new["price"]) > 0.5

    many = by_command(path, pd.concat([new] * 14), "--reasons")  # enough rows for the kernels
    assert many["reason_1"][:150].tolist() == [answer["reasons"][0]["text"] for answer in answers]


def test_a_feature_that_reads_labels_is_cross_fitted(make_project, accept, release_of, tmp_path):
    """Nearly every street has one house, so its own encoding would be the target itself."""
    table = houses().assign(street=[f"s{n % 350}" for n in range(400)])
    project = make_project(table, baseline=("age", "district", "width", "depth"))
    accept(project, ENCODED)
    model = flockstep.load_release(saved(release_of(project), tmp_path))
    new = houses(200, seed=1).assign(street="unseen")
    assert model.score(new, new["price"]) > 0.7


def test_types_follow_the_release_and_not_the_new_file(
    make_project, accept, release_of, tmp_path, capsys
):
    rng = np.random.default_rng(0)
    code, floor = rng.choice(["007", "7", "A1"], 300), rng.integers(1, 4, 300)
    table = pd.DataFrame({"code": code, "floor": floor})
    price = 100 * (code == "007") + 50 * (code == "7") + 10.5 * (floor == 2)
    project = make_project(table.assign(price=price + rng.normal(size=300)), baseline=("code",))
    accept(project, feature_source("floor", 'lambda x: x.astype(str) == "2"', "Second"))
    path = saved(release_of(project), tmp_path)

    digits = by_command(path, "Floor,code\n1,007\n2,7\n")["prediction"]
    assert digits.tolist() == pytest.approx([100, 60.5], abs=3)
    beside_a_gap = by_command(path, "floor,code\n,007\n2,7\n")["prediction"]
    assert beside_a_gap[1] == digits[1]
    for cell in ("", "never seen"):
        assert np.isfinite(by_command(path, f"code,floor\n{cell},1\n")["prediction"]).all()
    assert capsys.readouterr().err.count("seldom or never, such as “never seen”") == 1
    assert len(by_command(path, "code,floor\n7,1\n,\n7,2\n")) == 2
    assert capsys.readouterr().err == "Skipped 1 empty row.\n"
    with pytest.raises(InputError, match="lack the column “floor”"):
        by_command(path, "code,storey\n7,1\n")
    with pytest.raises(InputError, match="lack the columns “code”, “floor”"):
        by_command(path, "a,b\n7,1\n")
    with pytest.raises(InputError, match=r"“floor”.*row 2 holds “ground”"):
        by_command(path, "code,floor\n7,1\n7,ground\n")
    with pytest.raises(flockstep.FlockstepError, match="leading zeros"):
        flockstep.load_release(path).predict(pd.DataFrame({"code": [7], "floor": [1]}))


@pytest.mark.parametrize("labels", [("sold", "kept"), (False, True), (10, 2, 3), ("b", "=a", "c")])
def test_classes_come_back_as_the_table_had_them(make_project, release_of, tmp_path, labels):
    def labelled(table):
        bands = np.searchsorted([25, 55][-len(labels) + 1 :], table["age"])
        return table.assign(price=np.array(labels)[bands])

    extra = {"task": "multiclass"} if len(labels) > 2 else {}
    path = saved(release_of(make_project(labelled(houses()), **extra)), tmp_path)
    model, new = flockstep.load_release(path), labelled(houses(100, seed=1))
    printed, chances = by_command(path, new, "--reasons", "1"), model.predict_proba(new)

    assert is_classifier(model) and model.score(new, new["price"]) > 0.9
    assert printed["prediction"].tolist() == model.predict(new).tolist()
    assert model.classes_[chances.argmax(axis=1)].tolist() == model.predict(new).tolist()
    assert printed[[f"probability_{c}" for c in model.classes_]].to_numpy().tolist() == (
        chances.tolist()
    )
    assert printed["reason_1"].str.fullmatch(r"age: \d+ \(\+[\d.]+ points\)").mean() > 0.9
    if len(labels) == 2:
        truth = new["price"] == model.classes_[1]
        scored = get_scorer("roc_auc")(model, new, new["price"])
        assert scored == roc_auc_score(truth, chances[:, 1]) > 0.95


def test_a_lag_sees_the_rows_before_it_in_time(make_project, accept, release_of, tmp_path):
    rain = np.random.default_rng(0).uniform(0, 10, 1050).round(2)
    days = pd.date_range("2020-01-01", periods=1050)
    table = pd.DataFrame({"day": days, "rain": rain, "price": np.roll(rain, 1)})
    project = make_project(table[:1000], time="day", baseline=())
    accept(project, feature_source("rain", "lambda x: x.shift(1)", "Yesterday"))
    release = release_of(project, rows="all")
    assert release.findings["holdout"]["score"]["value"] > 0.95
    assert any("earlier rows" in warning for warning in release.findings["warnings"])

    new = table[1000:].sample(frac=1, random_state=0)
    errors = by_command(saved(release, tmp_path), new)["prediction"].to_numpy() - new["price"]
    assert errors.abs().max() < 1

    model = flockstep.load_release(saved(release, tmp_path))
    model.save(tmp_path / "folder")
    for row in (1000, 500):  # alone, each gets the kept row before it
        lagged = flockstep.load_release(tmp_path / "folder").transform(table[row : row + 1])
        assert lagged.iat[0, 0] == pytest.approx(rain[row - 1])
    with pytest.warns(UserWarning, match="“Yesterday” end at 2022-09-26, too long before"):
        lagged = model.transform(table[1001:1003])
    np.testing.assert_allclose(lagged.iloc[:, 0], [np.nan, rain[1001]], 1e-6)
    for_contributors = Fit(release, is_development_fit=True).runnable().root / EARLIER_ROWS
    kept = pd.read_parquet(io.BytesIO(for_contributors.read_bytes()))
    assert list(kept) == ["day", "rain"] and list(kept["rain"]) == list(rain[:800])


def test_bad_rows_get_one_message_from_the_api(project, release_of, api_of, contributor):
    release, api = release_of(project), api_of(contributor)
    for rows, said in (
        ([{"age": 3}], "lack the column “district”"),
        ([{"age": [1], "district": "hill"}], "should be a number"),
    ):
        response = api.post(address(release, "predict/"), {"rows": rows}, format="json")
        assert response.status_code == 400 and said in response.json()["detail"]
    assert len(by_api(api, release, pd.DataFrame({"age": [None], "district": [None]}))) == 1

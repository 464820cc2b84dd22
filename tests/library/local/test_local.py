"""`Local` with tables as people have them, and what it hands back."""

import pickle

import matplotlib
import numpy as np
import pandas as pd
import pytest
import shap
from lightgbm import LGBMRegressor
from matplotlib import pyplot
from sklearn.base import clone

from flockstep import Events, Feature, FlockstepError, Local, load_release
from tests.features.data_versions.shop import LINK, shop
from tests.support.tables import AREA, feature_source, houses

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")

HOUSES = houses(240)
NEW = houses(8, seed=1)


@pytest.fixture(scope="module")
def model():
    project = Local(HOUSES, "price", baseline=["age", "district"])
    assert repr(project.submit(AREA)).startswith("Area: accepted")
    return project.release(quick=True)


def test_a_frame_as_people_have_it_gives_the_table_that_its_file_would(tmp_path):
    rows = np.arange(120)
    frame = pd.DataFrame(
        {
            0: pd.array(np.where(rows % 7, rows % 11, None), "Int64"),
            1.5: pd.array(np.where(rows % 9, rows / 4, None), "Float64"),
            " two\nwords ": pd.Categorical(np.where(rows % 5, rows % 3, None)),
            "grade": pd.Categorical.from_codes(rows % 3 - 1, ["low", "high", "unused"], True),
            "garden": pd.array(np.where(rows % 4, rows % 3 == 0, None), "boolean"),
            "code": pd.array([f"{n % 4:03}" for n in rows], "string"),
            "mixed": pd.Series([1, "a", None] * 40, dtype=object),
            "small": (rows % 6).astype("uint8"),
            "arrow": pd.array(rows % 5 / 2, "float32[pyarrow]"),
            "sold": pd.date_range("2024-03-25", periods=120, freq="5h", tz="Europe/Paris"),
            7: pd.Categorical(np.where(rows % 11 > 4, "dear", "cheap")),
        }
    ).set_axis(pd.Index([f"lot {n // 2}" for n in rows[::-1]], name="lot"))
    frame.to_csv(tmp_path / "table.csv")
    before = frame.copy()
    setup = {"target": 7, "baseline": [0, 1.5, "two words", "grade", "garden", "sold", "lot"]}
    project, from_file = Local(frame, **setup), Local(tmp_path / "table.csv", **setup)
    pd.testing.assert_frame_equal(project.rows(), from_file.rows())
    pd.testing.assert_frame_equal(project.columns(), from_file.columns())

    model, predicted = project.release(quick=True), project.predict(frame)
    assert predicted.index.equals(frame.index) and frame.equals(before)
    assert list(model.predict(frame)) == list(predicted["prediction"]) == list(frame[7])
    assert model.transform(frame).to_numpy() == pytest.approx(
        model.transform(project.rows()).to_numpy(), nan_ok=True
    )


@pytest.mark.parametrize("classes", [0, 2, 3])
def test_shap_draws_the_explanation(classes):
    matplotlib.use("agg")
    table = (
        HOUSES.assign(price=pd.qcut(HOUSES["price"], classes).astype(str)) if classes else HOUSES
    )
    explanation = Local(table, "price").explanation()
    assert explanation.shape == (240, 6, 3)[: 3 if classes == 3 else 2]
    one = explanation[:, :, 0] if classes == 3 else explanation
    assert list(one[:, "age"].data) == list(HOUSES["age"])
    for plot, part in [("beeswarm", one), ("bar", one), ("waterfall", one[0])]:
        getattr(shap.plots, plot)(part, show=False)
        labels = " ".join(label.get_text() for label in pyplot.gcf().axes[0].get_yticklabels())
        pyplot.close("all")
        assert "district" in labels and (plot != "waterfall" or HOUSES["district"][0] in labels)


def test_the_feature_matrix_names_its_categories_and_feeds_another_model(model):
    new = NEW.assign(district=["hill", "moon", None, *NEW["district"][3:]])
    matrix, coded = model.feature_matrix(new), model.transform(new)
    assert list(matrix["district"][:2]) == ["hill", "(other)"] and pd.isna(matrix["district"][2])
    assert set(coded.dtypes) == {np.dtype(float)}
    pd.testing.assert_frame_equal(matrix.drop(columns="district"), coded.drop(columns="district"))
    training = model.feature_matrix(HOUSES)
    assert training.dtypes.equals(matrix.dtypes)
    own = LGBMRegressor(n_estimators=30, n_jobs=1, verbose=-1).fit(training, HOUSES["price"])
    assert own.score(model.feature_matrix(other := houses(seed=2)), other["price"]) > 0.7


def test_a_model_is_saved_copied_and_pickled_whole(model, tmp_path):
    model.save(out := tmp_path / "a" / "model")
    (out / "notes.txt").write_text("mine")
    load_release(out).save(out)
    load_release(out).save(out / "inner")
    for copy in (load_release(out / "inner"), clone(model), pickle.loads(pickle.dumps(model))):
        assert list(copy.predict(NEW)) == list(model.predict(NEW))
    assert (out / "notes.txt").exists() and not (out / "inner" / "notes.txt").exists()

    (tmp_path / "requirements.txt").write_text("mine")
    for place in (tmp_path, tmp_path / "requirements.txt", tmp_path / "requirements.txt" / "x"):
        with pytest.raises(FlockstepError):
            model.save(place)
    assert (tmp_path / "requirements.txt").read_text() == "mine"


def test_decisions_reach_the_leaderboard_and_the_next_release():
    with pytest.warns(UserWarning, match="“tax”"):
        project = Local(HOUSES.assign(tax=HOUSES["price"] / 10), "price", baseline=["age", "tax"])
    assert list(project.review()["name"]) == ["tax"]
    with pytest.warns(UserWarning, match="“tax” may leak"):
        project.release(quick=True)
    project.decide("tax", "retire", "It follows from the price.")
    assert project.review().empty and project.features()["status"].tolist()[-1] == "retired"
    assert "would be" in repr(project.try_feature(AREA)) and len(project.features()) == 2

    broken = feature_source(["width", "depth"], "lambda t: t.nothing", "Area")
    assert project.submit(broken).status == "invalid"
    assert [verdict.status for verdict in project.submit([AREA, AREA])] == ["accepted"] * 2
    assert "invalid" not in set(project.features()["status"])
    assert list(project.release(quick=True).feature_names_in_) == ["width", "depth", "age"]
    assert "tax" in project.release(number=1).feature_names_in_


def test_events_go_from_relate_to_predictions():
    customers, orders = shop(200)
    project = Local(customers, "returns", baseline=[])
    project.relate(orders, name="orders", **LINK)
    if project.submit(Feature(Events("orders").count(), name="Orders")).status != "accepted":
        project.decide("Orders", "accept", "It is wanted.")
    chances = project.release(quick=True).predict_proba(customers)[:, 1]
    assert list(project.predict(customers)["probability_1"]) == pytest.approx(list(chances))
    assert chances.std() > 0


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda p: Local(HOUSES.to_numpy(), "price"), "not a ndarray"),
        (lambda p: Local("absent.csv", "price"), "no file"),
        (lambda p: Local(HOUSES, HOUSES["price"]), "give its name"),
        (lambda p: Local(HOUSES[:0], "price"), "no rows"),
        (lambda p: Local(HOUSES, "price", task="ranking"), "one of"),
        (lambda p: Local(HOUSES, "price", groups="district"), "no option “groups”"),
        (lambda p: p.submit(len), "is not a feature"),
        (lambda p: p.source(99), "no feature 99"),
        (lambda p: p.decide("age", "accept", "Why not"), "no feature “age”"),
        (lambda p: p.rows("orders: count"), "no related table"),
        (lambda p: p.explanation(), "nothing to explain"),
        (lambda p: p.release(), "nothing to release"),
        (lambda p: p.predict(NEW), "no release yet"),
    ],
)
def test_bad_input_gets_a_sentence(act, message):
    with pytest.raises(FlockstepError, match=message):
        act(Local(HOUSES[:60], "price", baseline=[]))


def test_a_project_with_no_features_has_an_empty_leaderboard():
    project = Local(HOUSES, "price", baseline=[])
    assert project.features().empty and project.review().empty
    project.submit(feature_source("noise"))
    assert list(project.features()["status"]) == ["declined"]


def test_a_large_tables_leaderboard_refits_only_the_gains_in_doubt(monkeypatch):
    monkeypatch.setattr("flockstep.measures.refits.SMALL_TABLE", 100)
    project = Local(houses(200), "price", baseline=["age", "district"])
    project.submit(AREA)
    project.submit(Feature("noise", name="Noise"))
    project.decide("Noise", "accept", "It is wanted.")
    assert list(project.features().query("gain_refitted")["name"]) == ["Noise"]


def test_old_declines_are_marked_stale_and_rescored_only_on_request(monkeypatch):
    monkeypatch.setattr("flockstep.local.leaderboard.RECENT_DECLINES", 2)
    project = Local(houses(200), "price", baseline=["age", "district"])
    verdicts = [project.submit(feature_source("age", f"lambda x: x + {n}", n)) for n in "1234"]
    project.submit(AREA)

    declined = project.features().query("status == 'declined'").sort_index()
    assert list(declined["stale"]) == list(declined["shap"].isna()) == [True, True, False, False]
    assert list(declined["gain"][:2]) == [verdict.gain for verdict in verdicts[:2]]
    whole = project.features(rescore=True)
    assert not whole["stale"].any() and whole["shap"].notna().all()
    pd.testing.assert_frame_equal(project.features(), whole)

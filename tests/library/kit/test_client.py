"""`Client` from a new project to its predictions, against a real server."""

import doctest
import inspect
import io

import numpy as np
import pandas as pd
import pytest

from flockstep import Client, Events, Feature, FlockstepError
from flockstep.client.uploads import file_of
from tests.features.data_versions.shop import orders, shop
from tests.support.tables import feature_source, houses

STORY = """create __class__ target rows columns try_feature submit features suggest source
    review decide explanation release predict append relate jobs cancel"""

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")


def documented(name):
    if name == "__class__":
        return Client
    return getattr(Client, name)


def test_every_method_describes_its_parameters_and_is_in_the_story():
    assert {name for name in dir(Client) if name[0] != "_"} <= set(STORY.split())
    for method in map(documented, STORY.split()):
        described, _, example = inspect.getdoc(method).partition("Examples\n")
        named = " ".join(
            line.partition(" : ")[0] for line in described.split("\n") if " : " in line
        )
        parameters = set(inspect.signature(getattr(method, "fget", method)).parameters) - {"self"}
        assert parameters == set(named.replace("*", "").replace(",", "").split()), method
        assert ">>>" in example


def test_the_examples_run_one_after_another(site):
    customers, purchases = shop(100)
    names = {"Client": Client, "Feature": Feature, "url": site.url, "token": site.tokens["olga"]}
    names |= {"houses": houses(), "more_houses": houses(20, seed=1)}
    names |= {"Events": Events, "orders": purchases, "__name__": "__main__"}
    names["shop"] = Client.create(
        site.url, names["token"], customers, name="Shop", target="returns"
    )
    text = "\n\n".join(inspect.getdoc(documented(name)) for name in STORY.split())
    story = doctest.DocTestParser().get_doctest(text, names, "Client", None, 0)
    report = io.StringIO()
    assert not doctest.DocTestRunner().run(story, out=report.write, clear_globs=False).failed, (
        report.getvalue()
    )

    project, model, explanation = (story.globs[key] for key in ("project", "model", "explanation"))
    new = houses(6, seed=2).set_axis(list("uvwxyz")).astype({"age": float})
    new.loc["w"] = np.nan
    predicted = project.predict(new)
    assert list(predicted.index) == list(new.index)
    assert list(predicted["prediction"]) == pytest.approx(list(model.predict(new)))
    assert project.release(number=1).manifest == model.manifest
    verdicts = project.submit([Feature("price"), Feature("age")])
    assert [verdict.status for verdict in verdicts] == ["invalid", "declined"]

    rows = houses().iloc[explanation.instance_names]
    assert list(explanation[:, "age"].data) == list(rows["age"])
    assert rows["age"].corr(pd.Series(explanation[:, "age"].values, rows.index)) < -0.9
    scores = explanation.base_values + explanation.values.sum(axis=1)
    assert np.corrcoef(scores, rows["price"])[0, 1] > 0.85
    assert {"done"} == set(project.jobs().query("kind == 'add-rows'")["status"])
    assert [*story.globs["shop"].rows("orders: count").columns][-1] == "orders: count"


def test_a_leak_is_reviewed_and_classes_keep_their_own_values(site, tmp_path):
    table = houses(200)
    table = table.assign(band=pd.qcut(table.pop("price"), 3, labels=False) * 10)
    table.assign(tax=table["band"] * 2, lot=range(200)).to_csv(
        tmp_path / "a.csv", sep=";", index=False
    )
    project = site.create(
        tmp_path / "a.csv",
        name="Bands",
        target="band",
        task="multiclass",
        id="lot",
        exclude="noise",
        baseline=["district", "age"],
        types={"width": "number"},
    )
    assert list(project.columns().loc[["lot", "noise"], "use"]) == ["id", "unavailable"]
    assert project.review().empty
    assert project.submit(feature_source("tax", name="Tax")).status == "held"
    [waiting] = project.review().itertuples()
    assert (waiting.name, waiting.flags) == ("Tax", ["leak"])
    project.decide(waiting.Index, "decline", "It is worked out from the band")
    assert project.review().empty

    explanation = project.explanation()
    assert explanation.shape == (200, 2, 3)
    assert list(explanation.output_names) == ["0", "10", "20"]
    with pytest.raises(FlockstepError, match="no release yet"):
        project.predict(table)
    model = project.release()
    from_file = project.predict(tmp_path / "a.csv")
    assert list(from_file["prediction"]) == list(model.predict(table))
    assert list(from_file.columns[[0, 1, -1]]) == ["prediction", "probability_0", "lot"]
    with pytest.raises(FlockstepError, match="district"):
        project.predict(table[["age"]])
    with pytest.warns(UserWarning, match="seldom or never"):
        project.predict(table[:1].assign(district="moon"))
    with pytest.raises(FlockstepError, match="The latest is 1"):
        project.release(number=2)


def test_scout_finds_and_submits_what_an_undated_table_tells(site):
    rows, _, items = orders()
    project = site.create(rows, name="Baskets", target="cost", id="order", baseline=["product"])
    project.relate(items, name="items", key="order", event_key="of", undated=True)
    counts = project.rows("items: count")["items: count"]
    assert list(counts) == list(np.bincount(items["of"], minlength=len(rows)))
    found = project.suggest(submit=True)
    accepted = found[found["status"] == "accepted"]
    assert accepted["source"].str.contains("items").any() and (accepted["gain"] > 0).all()
    board = project.features().query("status == 'accepted' and author == 'Scout'")
    assert set(board["name"]) >= set(accepted["name"])


def test_roles_hold(site):
    ann, rex, olga = map(site.houses, ("ann", "rex", "olga"))
    others_job = olga.jobs().index[-1]
    for refused in (
        lambda: ann.decide("age", "retire", "I may not"),
        ann.release,
        lambda: ann.append(houses(5)),
        lambda: ann.relate(houses(5), name="visits", key="age", cutoff="age", event_time="age"),
        lambda: ann.cancel(others_job),
    ):
        with pytest.raises(FlockstepError, match=r"(?i)owner|reviewer"):
            refused()
    for hidden in (rex.review, rex.jobs, rex.explanation, lambda: rex.cancel(others_job)):
        with pytest.raises(FlockstepError, match="not on its team"):
            hidden()
    assert olga.features().set_index("name").loc["age", "status"] == "accepted"


def test_a_job_can_be_cancelled_until_it_ends(site):
    project = site.houses("ann")
    endless = feature_source("age", "lambda age: __import__('time').sleep(5)")
    job = project._api.post("projects/houses/dry-runs/", source=endless)
    project.cancel(project.jobs().query("kind == 'dry-run'").index[0])
    assert project.jobs().loc[job["id"], "message"] == "Cancelled by ann."
    owner = site.houses("olga")
    with pytest.raises(FlockstepError, match="already ended"):
        owner.cancel(owner.jobs().query("status == 'done'").index[0])


def test_bad_input_gets_a_clear_error(site, tmp_path):
    project, table = site.houses("olga"), houses(60)
    for call, said in [
        (lambda: site.create(table, name="Houses", target="price"), "is taken"),
        (lambda: site.create(table, name="New", target="prise"), "Did you mean “price”"),
        (lambda: site.create(table, name="New", target="price", task="guess"), "task: "),
        (lambda: site.create(table, name="New", target="price", tiem="age"), "no option “tiem”"),
        (lambda: project.append(table[:0]), "no rows"),
        (lambda: project.append(table[["age", "age"]]), "More than one column is named “age”"),
        (lambda: project.append(table.to_numpy()), "not a ndarray"),
        (lambda: project.append(tmp_path / "lost.csv"), "can't be read"),
        (lambda: project.submit(tmp_path / "lost.py"), "can't be read"),
        (lambda: project.relate(table), 'name="orders"'),
        (lambda: project.relate(table, name="visits"), "`key`"),
        (lambda: project.decide("agee", "retire", "Why not"), "Did you mean “age”"),
        (lambda: project.decide("age", "accept", "Again"), "it is accepted"),
        (lambda: project.decide("age", "retire", ""), "reason: "),
        (lambda: project.release(crowd={"Big?": "guess"}), "crowd: Big\\?: "),
        (lambda: project.release(number=1, note="Changed"), "can't be changed"),
        (lambda: project.cancel("../projects"), "whole number"),
    ]:
        with pytest.raises(FlockstepError, match=said):
            call()


def test_a_frame_is_sent_with_its_types_and_named_index():
    frame = pd.DataFrame(
        {
            7: ["007", None],
            "mixed": [1.5, "n/a"],
            "band": pd.cut([1, 5], [0, 2, 9]),
            "month": pd.period_range("2024-01", periods=2, freq="M"),
            "day": pd.to_datetime(["2024-01-02", None]),
        }
    ).rename_axis("lot")
    sent = pd.read_parquet(io.BytesIO(file_of(frame)[1]))
    day = pd.Timestamp("2024-01-02")
    assert list(sent.columns) == ["lot", "7", "mixed", "band", "month", "day"]
    assert list(sent.iloc[0]) == [0, "007", "1.5", "(0, 2]", "2024-01", day]
    assert list(sent.iloc[1].isna()) == [False, True, False, False, False, True]

"""Features that new rows don't bring with them: the crowd's answers, and aggregates of events."""

import numpy as np
import pandas as pd
import pytest
from django.core.management import call_command
from sklearn.metrics import roc_auc_score

import flockstep
from flockstep.errors import InputError
from flockstep_explain.releases.scoring import holdout_problem
from tests.crowd.cast import ROUND, SHOWN, fruit, rows_of
from tests.explain.releases.tools import address, by_api, by_command, saved
from tests.support.tables import feature_source


def test_each_way_to_get_a_crowd_feature_works_and_has_its_cost(
    make_project, ask, accept, release_of, tmp_path
):
    project = make_project(fruit(150), target="kind", baseline=("weight",))
    ask(project, ROUND, columns=SHOWN)
    accept(project, feature_source(ROUND, "lambda x: ~x", "Long"))
    new = fruit(200, seed=1)
    answered = new.assign(**{ROUND: np.where(new["shape"] == "round", "Yes", "no")})

    def accuracy(release, rows):
        by_shape = np.where(new["shape"] == "round", "apple", "pear")
        return (by_command(saved(release, tmp_path), rows)["prediction"] == by_shape).mean()

    by_stand_in = release_of(project)
    (choice,) = by_stand_in.findings["crowd"]
    changes = {option["route"]: option["change"]["value"] for option in choice["options"]}
    assert choice["route"] == "stand-in"
    assert changes["people"] == 0 and abs(changes["stand-in"]) < 0.03 and changes["drop"] < -0.15
    assert accuracy(by_stand_in, new) > 0.9
    assert accuracy(by_stand_in, new.assign(**{ROUND: new["shape"] != "round"})) < 0.1

    by_people = release_of(project, crowd={ROUND: "people"})
    assert accuracy(by_people, answered) > 0.9
    with pytest.raises(InputError, match="lack the column “Is it round"):
        accuracy(by_people, new)

    dropped = release_of(project, crowd={ROUND: "drop"})
    assert [feature["name"] for feature in dropped.findings["features"]] == ["weight"]
    assert accuracy(dropped, new[["weight", "tag"]]) < 0.65


def test_the_holdout_score_says_that_it_lacks_peoples_answers(
    make_project, ask, release_of, monkeypatch, tmp_path
):
    """People know what the columns don't, so the folds score far higher than the holdout can."""
    monkeypatch.setattr("flockstep.tables.folds.HOLDOUT_FROM", 100)
    table = fruit(250)
    project = make_project(table, target="kind", baseline=("weight",), exclude=("shape",))
    is_round = np.where(table["shape"] == "round", "yes", "no")
    ask(project, ROUND, lambda task: list(is_round[rows_of(task)]), columns=["tag", "weight"])
    found = release_of(project).findings

    assert found["crowd"][0]["route"] == "people"
    assert found["holdout"]["score"]["value"] < 0.7 < found["cross_validated"]["score"]["value"]
    assert "50 holdout rows, without people's answers" in found["summary"]
    assert "In cross-validation, with them, this release is better" in found["summary"]
    assert not any("Trust the holdout" in warning for warning in found["warnings"])

    shipped = release_of(project, crowd={ROUND: "stand-in"})
    sealed = table.iloc[holdout_problem(project).rows]
    chances = flockstep.load_release(saved(shipped, tmp_path)).predict_proba(sealed)[:, 1]
    score = roc_auc_score(sealed["kind"] == "pear", chances)
    assert shipped.findings["holdout"]["score"]["value"] == pytest.approx(score)
    assert "people" not in shipped.findings["summary"]


def test_a_stand_in_embeds_new_texts(make_project, ask, release_of, api_of, owner, tmp_path):
    sweet = np.arange(60) % 2 == 0
    tastes = np.where(sweet, "sweet and lovely", "sour and nasty")
    notes = [f"The fruit in crate {n} tasted {taste} to us all." for n, taste in enumerate(tastes)]
    project = make_project(pd.DataFrame({"note": notes, "price": np.where(sweet, "high", "low")}))
    ask(project, "Sweet?", lambda task: ["yes" if "sweet" in task["items"][0]["text"] else "no"])
    release = release_of(project)

    new = pd.DataFrame({"note": ["This fruit tasted sweet and lovely.", "It was sour and nasty."]})
    assert list(flockstep.load_release(saved(release, tmp_path)).predict(new)) == ["high", "low"]
    assert "torch==" in (release.open_folder() / "requirements.txt").read_text()
    api = api_of(owner)
    refused = api.post(address(release, "predict/"), {"rows": [{"note": "Ripe"}]}, format="json")
    assert "batch" in refused.json()["detail"]
    assert by_api(api, release, new.assign(**{"Sweet?": False}))[0]["prediction"] == "low"


def shoppers(count, seed):
    """`price` is the number of purchases before the cutoff. Some more come after it."""
    rng = np.random.default_rng(seed)
    ids = np.array([f"{seed}{n:04}" for n in range(count)])
    before, after = rng.integers(0, 6, (2, count))
    rows = pd.DataFrame({"who": ids, "cutoff": "2024-06-01", "price": before + 0.25})
    parts = [(before, "2024-05-20"), (after, "2024-06-01")]
    return rows, pd.concat(pd.DataFrame({"who": ids.repeat(n), "at": day}) for n, day in parts)


def test_aggregates_of_new_rows_see_only_their_past(
    make_project, accept, release_of, api_of, contributor, tmp_path
):
    rows, events = shoppers(1000, seed=0)
    project = make_project(rows, id="who", baseline=(), task="numeric")
    events.to_csv(file := tmp_path / "purchases.csv", index=False)
    link = ("--key", "who", "--cutoff", "cutoff", "--event-time", "at")
    call_command("relate", project.slug, str(file), *link)
    project.refresh_from_db()
    accept(project, feature_source("purchases: count", name="Purchases"))
    release = release_of(project)
    assert holdout_problem(project) and release.findings["holdout"]["score"]["value"] > 0.99

    path, (rows, events) = saved(release, tmp_path), shoppers(30, seed=0)
    expected = flockstep.load_release(path, related={"purchases": events}).predict(rows)
    assert expected == pytest.approx(rows["price"], abs=0.05)
    events.to_csv(file, index=False)
    printed = by_command(path, rows, "--related", f"purchases={file}")
    served = by_api(
        api_of(contributor), release, rows, related={"purchases": events.to_dict("records")}
    )
    assert [a["prediction"] for a in served] == printed["prediction"].tolist() == expected.tolist()
    events[:0].to_csv(file, index=False)
    newcomer = by_command(path, rows[:1], "--related", f"purchases={file}")["prediction"][0]
    assert newcomer == pytest.approx(0.25, abs=0.05)
    served = by_api(api_of(contributor), release, rows[:1], related={"purchases": []})
    assert served[0]["prediction"] == newcomer
    body = {"rows": rows.to_dict("records")}  # the project's own events are never used
    refused = api_of(contributor).post(address(release, "predict/"), body, format="json")
    assert "related table “purchases”" in refused.json()["detail"]

"""A crowd feature that is a category, in each of the three ways that a release can take it."""

import numpy as np
import pandas as pd
import pytest

import flockstep
from flockstep.errors import InputError
from flockstep.release.manifest import OptionModel, Output, StandIn
from flockstep.release.stand_ins import answers
from flockstep_features.review.decisions import decide
from flockstep_platform.jobs.runner import finish
from tests.crowd.cast import Running, fruit
from tests.crowd.test_choices import SIZE, ask, by_weight, size_of
from tests.explain.releases.tools import by_command, saved

OPTIONS = ["None", "2", "Three or more"]  # a table's reader could take two of them for other things


def test_each_way_to_get_a_choice_works(
    make_project, api_of, owner, release_of, monkeypatch, tmp_path
):
    monkeypatch.setattr("flockstep.tables.folds.HOLDOUT_FROM", 100)
    table, new = fruit(160), fruit(60, seed=1)
    table["kind"] = np.where(
        (size_of(table["weight"]) == 1) ^ (table.index % 7 == 4), "apple", "pear"
    )
    project = make_project(table, target="kind", baseline=("tag",))
    study = Running(api_of(owner), project, max_votes=1, machine_votes=False, columns=["weight"])
    ask(study, OPTIONS)
    study.join().label(by_weight)
    finish(project.jobs.exclude(kind__in=["score-features", "refit-features"]))
    if (feature := project.features.get(name=SIZE)).status != "accepted":
        decide(feature=feature, decision="accept", reviewer=owner, reason="It is wanted.")
    kinds = np.where(size_of(new["weight"]) == 1, "apple", "pear")

    by_stand_in = release_of(project)
    (choice,) = by_stand_in.findings["crowd"]
    changes = {option["route"]: option["change"]["value"] for option in choice["options"]}
    assert choice["route"] == "stand-in" and changes["drop"] < -0.15 < changes["stand-in"] <= 0
    assert by_stand_in.findings["holdout"]["score"]["value"] > 0.7
    path = saved(by_stand_in, tmp_path)
    assert (by_command(path, new)["prediction"] == kinds).mean() > 0.8
    opened = flockstep.load_release(path)
    assert opened.manifest.format == 2
    middling = pd.DataFrame({"tag": 1.5, "weight": 150, SIZE: [None, " three OR more", "None"]})
    assert list(opened.predict(middling)) == ["apple", "pear", "pear"]
    assert list(by_command(path, middling)["prediction"]) == ["apple", "pear", "pear"]
    with pytest.raises(InputError, match=r"“Huge”, which is none of its options \(None, 2, Three"):
        by_command(path, middling.assign(**{SIZE: "Huge"}))

    path = saved(release_of(project, crowd={SIZE: "people"}), tmp_path)
    answered = new.assign(**{SIZE: np.array(OPTIONS)[size_of(new["weight"])]})
    assert list(by_command(path, answered)["prediction"]) == list(kinds)
    opened = flockstep.load_release(path)
    assert list(opened.predict(new[:2].assign(**{SIZE: 2}))) == ["apple", "apple"]
    unknown = [opened.predict_proba(new[:2].assign(**{SIZE: said})) for said in ("unsure", None)]
    np.testing.assert_array_equal(*unknown)
    with pytest.raises(InputError, match="lack the column “What size"):
        by_command(path, new)

    dropped = release_of(project, crowd={SIZE: "drop"})
    assert [feature["name"] for feature in dropped.findings["features"]] == ["tag"]
    assert flockstep.load_release(saved(dropped, tmp_path)).manifest.format == 1


def test_on_an_embedding_the_option_with_the_highest_score_is_the_answer():
    options = [OptionModel("Red", weights=[1, 0]), OptionModel("Blue", weights=[0, 1], bias=0.3)]
    stand_in = StandIn("Colour?", [Output("photo")], embedding="a model", options=options)
    vectors = pd.DataFrame([[1, 0], [0.8, 0.6], [0, 1]], index=[4, 2, 9])
    assert answers(stand_in, vectors).to_dict() == {4: "Red", 2: "Blue", 9: "Blue"}

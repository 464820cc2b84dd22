"""What Scout finds, and what it must not."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from flockstep import Local
from flockstep.eng import UsualTarget
from flockstep.events import Events
from flockstep.loading import load_feature
from flockstep.model.design import Column
from flockstep.model.values import FeatureValues
from flockstep.scout.names import Names
from flockstep.scout.screening import Screen
from flockstep.scout.search import suggest
from flockstep.scout.split import split_rows
from flockstep.scout.suggestions import Idea
from flockstep.tables.kinds import kind_of
from flockstep.tables.schema import Kind, Task
from tests.library.problems import problem_of, target_from

ROWS = 1200


def amounts(rng, *names, rows=ROWS):
    return pd.DataFrame({name: rng.lognormal(2, 0.7, rows) for name in names})


def wavy(values):
    return np.sin(2.5 * np.log(values)).to_numpy()


def search(table, problem, **options):
    kinds = {name: kind_of(values) for name, values in table.items()}
    accepted = [FeatureValues((table[[n]],)) for n in table if kinds[n] is not Kind.TEXT]
    return suggest(table, problem, **{"kinds": kinds, "accepted": accepted} | options)


@pytest.mark.parametrize(
    ("task", "ordered"), [(Task.NUMERIC, True), (Task.BINARY, False), (Task.MULTICLASS, False)]
)
def test_a_planted_ratio_is_found_in_the_vocabularys_words_and_only_once(task, ordered):
    rng = np.random.default_rng(0)
    table = amounts(rng, "n_rooms", "people", "weight", "speed").eval("n_rooms = 3 * n_rooms")
    y = target_from(wavy(table["n_rooms"] / table["people"]), task, rng)
    problem = problem_of(y, task, ordered=ordered)
    found = search(table, problem, names=Names(columns={"n_rooms": "rooms"}))
    assert [(one.name, one.readable) for one in found] == [("Rooms per people", True)]
    values = load_feature(found[0].source).fit_transform(table)
    accepted = [FeatureValues((table,)), FeatureValues((values,))]
    assert search(table, problem, accepted=accepted) == []


def test_a_codes_prefix_and_a_title_within_a_name_are_found():
    rng = np.random.default_rng(0)
    deck, title = rng.integers(6, size=ROWS), rng.integers(3, size=ROWS)
    table = amounts(rng, "fare").assign(
        cabin=[f"{'ABCDEF'[d]}{rng.integers(150)}" for d in deck],
        name=[f"N{rng.integers(999)}, {['Mr', 'Mrs', 'Dr'][t]}. F{i}" for i, t in enumerate(title)],
    )
    y = target_from(deck % 2 + (title == 2), Task.NUMERIC, rng)
    found = {one.name: one for one in search(table, problem_of(y, Task.NUMERIC))}
    assert "Higher with: dr" in found["Word model of name"].why
    values = load_feature(found["First character of cabin"].source).fit_transform(table)
    assert sorted(set(np.ravel(values))) == list("ABCDEF")


def test_each_kind_of_column_gets_its_feature():
    rng = np.random.default_rng(0)
    start = pd.Timestamp("2024-01-01") + pd.to_timedelta(rng.integers(200, size=ROWS), unit="D")
    days, words = (
        rng.integers(1, 9, ROWS),
        rng.choice(["fine", "awful", "so", "it", "is"], (ROWS, 7)),
    )
    vectors = rng.normal(size=(ROWS, 8))
    table = pd.DataFrame(
        {
            "opened": start,
            "closed": start + pd.to_timedelta(days, unit="D"),
            "zip": rng.integers(80, size=ROWS),
            "note": list(map(" ".join, words)),
        }
    )
    y = days / 2 + 3 * (start.day_of_week > 4) + 2 * rng.normal(size=80)[table["zip"]]
    y += (words == "fine").sum(axis=1) - (words == "awful").sum(axis=1) + 2 * vectors[:, 0]
    options = {"names": Names("cost"), "embeddings": {"photo": vectors}}
    found = {one.name: one for one in search(table, problem_of(y), **options)}
    assert {name: one.readable for name, one in found.items()}.items() >= {
        ("Days from opened to closed", True),
        ("Usual cost by zip", True),
        ("Word model of note", False),
        ("Picture model of photo", False),
    }
    assert "Higher with: fine" in found["Word model of note"].why
    assert "Lower with: awful" in found["Word model of note"].why
    assert found["Picture model of photo"].inputs == ("photo: embedding",)


def test_an_aggregate_comes_with_all_its_windows():
    rng = np.random.default_rng(0)
    orders = Events("orders")
    aggregates = amounts(rng, orders.count(), orders.count(days=30), orders.mean("price"))

    class Related:
        sensible = aggregates.columns.tolist
        many = aggregates.__getitem__

    y = np.log(aggregates[orders.count(days=30)]) + rng.normal(size=ROWS) / 2
    (found,) = search(amounts(rng, "age"), problem_of(y), related=Related)
    assert 'Events("orders").count(days=30)' in found.source
    assert load_feature(found.source).input == [orders.count(days=30), orders.count()]


def test_a_search_on_a_slice_finds_what_helps_only_there():
    rng = np.random.default_rng(0)
    table = amounts(rng, "fuel", "crew", "cargo", "ports", rows=2400).assign(
        old=np.arange(2400) < 700
    )
    ratios = np.where(
        table["old"], *(wavy(table.eval(f)) for f in ("fuel / crew", "cargo / ports"))
    )
    found = search(table, problem_of(ratios + rng.normal(size=2400) / 4), within=np.arange(700))
    assert set(found[0].inputs) == {"fuel", "crew"}
    assert search(table, problem_of(ratios), within=np.arange(10)) == []


@pytest.mark.parametrize("seed", range(4))
def test_nothing_is_accepted_on_a_shuffled_target(seed):
    rng = np.random.default_rng(seed)
    table = amounts(rng, *"abcdefgh", rows=500)
    y = rng.permutation(table["a"] / table["b"])
    table = table.assign(shop=rng.choice(list("abcdefghijklmnopqrst"), 500), y=y)
    assert "accepted" not in set(Local(table, "y").suggest(submit=True)["status"])


def test_a_formula_that_rebuilds_the_target_is_held_and_none_of_its_parts_is_accepted():
    table = amounts(np.random.default_rng(0), "day_fee", "night_fee", "other_fee", "size")
    table["bill"] = np.log(table.iloc[:, :3].sum(axis=1)).round(4)
    found = Local(table, "bill").suggest(submit=True)
    assert found[["name", "status"]].values.tolist() == [
        ["Sum of day, night and other fee", "held"]
    ]


@pytest.mark.parametrize("ordered", [False, True])
def test_no_unit_both_chooses_and_confirms_and_the_past_never_learns_from_the_future(ordered):
    problem = problem_of(np.arange(600.0), units=np.arange(600) // 6, ordered=ordered)
    split = split_rows(problem, None, 1)
    assert sorted(split.rows) == list(range(600))
    units = split.confirming.units
    for fold in (*split.choosing.folds, *split.confirming.folds):
        assert not set(units[fold.train]) & set(units[fold.test])
        assert not ordered or units[fold.train].max() < units[fold.test].min()


def test_the_confirming_labels_have_no_say_in_the_screen():
    rng = np.random.default_rng(0)
    keys, problem = (
        pd.DataFrame({"key": rng.integers(20, size=300)}),
        problem_of(rng.normal(size=300)),
    )
    column = Column((rng.normal(size=300),), categorical=False)

    def score(problem):
        split = split_rows(problem, None, 1)
        idea = Idea("", "", ("key",), None, split.cross_fitted(UsualTarget(), keys))
        return Screen(split, [column]).score(idea)

    def changed(fold):
        return replace(problem, y=problem.y + np.isin(np.arange(300), problem.folds[fold].test))

    assert score(changed(-1)) == score(problem) != score(changed(0))


def test_the_search_can_run_out_of_time_or_be_cancelled():
    table = amounts(np.random.default_rng(0), "a", "b")
    problem = problem_of(wavy(table["a"] / table["b"]))
    assert search(table, problem, seconds=1e-9) == []

    def cancel(share, text):
        if share > 0:
            raise InterruptedError

    with pytest.raises(InterruptedError):
        search(table, problem, progress=cancel)


@pytest.mark.parametrize("rows", [10, 40, 130])
def test_a_small_table_of_text_still_gets_a_word_model(rows):
    table = pd.DataFrame(
        {"text": [f"it was {'good' if i % 2 else 'bad'} {i}" for i in range(rows)]}
    )
    found = search(table, problem_of(np.arange(rows) % 2, Task.BINARY))
    assert found[0].name == "Word model of text"

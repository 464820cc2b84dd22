import json
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flockstep_crowd.comparing.pairs import make_pools, nth_pair
from flockstep_crowd.models import Phrase, Reason
from flockstep_platform.models import Column
from flockstep_platform.projects.store import load_problem
from tests.crowd.cast import cells, fruit, picture_zip, refusal, rows_of


@given(st.lists(st.integers(0, 4), min_size=2, max_size=60), st.booleans(), st.integers(0, 8))
def test_a_pair_always_has_two_different_targets(targets, numeric, focused):
    y, rows = np.array(targets), np.arange(len(targets))
    pools = make_pools(y, rows, rows[:focused].tolist(), numeric=numeric)
    assert (len(pools) >= 2) == (len(set(targets)) > 1)
    for n in range(30 if len(pools) >= 2 else 0):
        first, second = nth_pair(pools, n)
        assert y[first] != y[second]


def test_rare_classes_are_shown_as_often_as_common_ones_and_items_take_turns():
    y = np.repeat([0, 1, 2], [100, 40, 4])
    pools = make_pools(y, np.arange(len(y)), [], numeric=False)
    pairs = [nth_pair(pools, n) for n in range(60)]
    shown = Counter(row for pair in pairs for row in pair)
    assert set(Counter(frozenset(y[list(pair)]) for pair in pairs).values()) == {20}
    assert {count for row, count in shown.items() if y[row] < 2} == {1}
    assert {count for row, count in shown.items() if y[row] == 2} == {10}


def test_sides_are_random_and_the_prompt_does_not_follow_them(start):
    table = fruit(200)
    tasks = start(table, pairs_each=40).join().compare()
    pear_first = [table["kind"][rows_of(task)[0]] == "pear" for task in tasks]
    assert len(tasks) == 40
    assert 5 < sum(pear_first) < 35
    assert len({(task["prompt"], task["hint"]) for task in tasks}) == 1
    assert len({row for task in tasks for row in rows_of(task)}) == 80


@pytest.mark.parametrize("target", ["kind", "three", "price"])
def test_a_guess_is_right_when_it_picks_what_the_prompt_asks_for(start, target):
    table = fruit()
    table[target] = {
        "three": np.resize(["fig", "kiwi", "lime"], 60),
        "price": np.random.default_rng(1).permutation(60) + 0.25,
    }.get(target, table["kind"])
    person = start(table, target=target).join()
    for wanted in (True, False, True):
        task = person.task()
        values = table[target][rows_of(task)].tolist()
        right = [
            v == max(values) if target == "price" else f"“{v}”" in task["prompt"] for v in values
        ]
        assert person.answer(task, choice=right.index(wanted), text="big")["correct"] is wanted


def test_the_holdout_is_never_shown_even_in_a_round_that_names_it(start, client_of, owner):
    study = start(fruit(1000), pairs_each=10)
    development = set(load_problem(study.project).rows.tolist())
    holdout = sorted(set(range(1000)) - development)
    assert "development rows" in refusal(study.send("post", "rounds/", rows=holdout))
    study.do("post", "rounds/", rows=holdout + sorted(development)[:30])
    shown = {row for task in study.join().compare() for row in rows_of(task)}
    assert len(shown) >= 10
    assert shown <= set(sorted(development)[:30])
    study.ask()
    assert set(study.record.slots.values_list("row", flat=True)) == development


def test_nothing_sent_with_a_picture_gives_its_class_away(start, make_project, tmp_path, client):
    study = start(project=make_project(picture_zip(tmp_path), target="animal"))
    task = study.join().task()
    stored = study.column("image")
    assert not any(word in json.dumps(task["items"]) for word in ("otter", "heron", *stored))
    first, second = (client.get(item["picture"]) for item in task["items"])
    assert first.headers.keys() == second.headers.keys()
    for response in (first, second):
        sent = b"".join(response.streaming_content) + str(response.headers).encode()
        assert sent.startswith(b"\xff\xd8")
        assert b"otter" not in sent and b"heron" not in sent
    assert client.get(f"/tasks/{task['id']}/pictures/2/").status_code == 404


def test_people_see_only_the_chosen_columns_and_never_the_target(start):
    study = start(columns=["tag", "weight"])
    person = study.join()
    assert list(cells(person.task()["items"][0])) == ["tag", "weight"]
    assert "can't be shown" in refusal(study.send("patch", "settings/", columns=["kind"]))
    Column.objects.filter(name="weight").update(use="unavailable")
    assert list(cells(person.task()["items"][0])) == ["tag"]
    study.do("patch", "settings/", budget=50)


@pytest.mark.parametrize(
    ("note", "shown"),
    [
        ("Smith, Mr. John {}", ["tag", "shape", "weight"]),
        ("I bought fruit number {} at the market, and it was gone by the evening.", ["note"]),
    ],
)
def test_by_default_prose_is_shown_alone_but_a_name_is_not(start, make_project, note, shown):
    table = fruit().assign(note=[note.format(n) for n in range(60)])
    assert start(project=make_project(table, target="kind")).record.columns == shown


def test_a_refresh_gives_the_same_task_and_a_double_tap_one_answer(start):
    study = start()
    person = study.join()
    task = person.task()
    assert person.task() == task
    person.answer(task, choice=0, text="it is round and it is heavy")
    desk = person.answer(task, choice=1, text="changed my mind after the feedback")
    assert desk["answered"] == study.record.spent == 1
    assert Reason.objects.get().text == "it is round and it is heavy"
    assert Phrase.objects.count() == 2
    assert "can't be taken back" in refusal(person.api.delete(f"/api/work/{task['id']}/"))


@pytest.mark.parametrize("reply", [{}, {"choice": 2, "text": "x"}, {"choice": 0, "text": "  "}])
def test_an_incomplete_answer_is_refused_and_the_task_stays(start, reply):
    person = start().join()
    task = person.task()
    assert refusal(person.put(task, **reply))
    assert person.task() == task


def test_nobody_can_answer_anothers_task(start):
    study = start()
    assert study.join().put(study.join().task(), skip=True).status_code == 404


def test_a_skipped_pair_is_replaced_but_not_for_ever(start):
    person = start(fruit(200), pairs_each=2).join()
    assert len(person.work(lambda _: {"skip": True})) == 12
    assert person.desk()["state"] == "wait"


def test_a_reported_item_can_be_withdrawn_and_brought_back(start, crowd_jobs):
    study = start(fruit(20), max_votes=1)
    task = (reporter := study.join()).task()
    reporter.answer(task, report=1, text="It shows the answer")
    [report] = study.get("reports/")
    assert (report["row"], report["notes"]) == (rows_of(task)[1], ["It shows the answer"])
    study.do("put", f"reports/{report['row']}/", hidden=True)
    study.ask()
    person = study.join()
    assert {rows_of(task)[0] for task in person.label()} == set(range(20)) - {report["row"]}
    study.do("put", f"reports/{report['row']}/", hidden=False)
    crowd_jobs()
    assert rows_of(person.task()) == [report["row"]]

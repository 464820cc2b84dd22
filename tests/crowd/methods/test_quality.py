"""Agreement, pilots and flags."""

from statistics import median

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flockstep_crowd.methods.votes.agreement import Agreement, agreement
from flockstep_crowd.methods.votes.conduct import _median_of_others, flag_people
from flockstep_crowd.methods.votes.pilot import assess_pilot


def votes_of(items):
    return np.array([[given.count(a) for a in "?abyn"] for given in items], int).reshape(-1, 5)


def test_alpha_matches_a_coincidence_matrix_worked_out_on_paper():
    # Nine pairable votes: five a and four b. The off-diagonal coincidences sum to 4.
    agreed = agreement(votes_of(["aaa", "bb", "ab", "ab", "b"]))
    assert agreed.items == 4
    assert agreed.raw == pytest.approx(5 / 9)
    assert agreed.alpha == pytest.approx(1 - 8 * 4 / (2 * 5 * 4))


def test_no_variation_and_no_overlap_divide_by_nothing():
    assert agreement(votes_of(["aa", "aaa"])) == Agreement(1, None, 2, varies=False)
    assert agreement(votes_of(["a", "b"])) == Agreement(None, None, 0, varies=True)


@pytest.mark.parametrize(
    ("items", "outcome"),
    [
        ([], "early"),
        (["yyy", "nnn"] * 5, "early"),
        (["yyy", "nnn", "yny", "nnn"] * 5, "keep"),
        (["nnn"] * 17 + ["yyn", "nny", "nyn"], "keep"),
        (["nnn"] * 20, "useless"),
        (["nnn"] * 17 + ["???", "nny", "nyn"], "useless"),
        (["yyn", "nny"] * 10, "ambiguous"),
        (["???", "??y", "nnn"] * 7, "ambiguous"),
    ],
)
def test_a_pilot_proposes_what_to_do(items, outcome):
    assert assess_pilot(votes_of(items), unsure=0).outcome == outcome


def session(person, answers, seconds=3.0, question="q"):
    return [(question, person, answer, seconds) for answer in answers]


def flagged(answers):
    labels = pd.DataFrame(answers, columns=["question", "person", "answer", "seconds"])
    return {(flag.person, flag.kind) for flag in flag_people(labels)}


def test_speeders_and_one_button_answers_are_flagged():
    careful = session("a", "yn" * 10) + session("b", "ny" * 10) + session("c", "yn" * 10, None)
    careless = session("fast", "yn" * 200, 0.6) + session("same", "y" * 20)
    assert flagged(careful + careless) == {("fast", "speeder"), ("same", "one-button")}


def test_a_rare_trait_an_easy_question_and_a_short_visit_are_not_flagged():
    rare = session("a", "n" * 30) + session("b", "n" * 29 + "y") + session("c", "n" * 30)
    easy = session("d", "yn" * 10, 0.7, "easy") + session("e", "yn" * 10, 0.8, "easy")
    assert flagged(rare + easy + session("f", "yyy", 0.1)) == set()


@given(st.lists(st.integers(0, 5), min_size=2, max_size=9))
def test_a_persons_pace_is_set_against_the_median_of_the_others(paces):
    assert _median_of_others(pd.Series(paces))[0] == median(paces[1:])

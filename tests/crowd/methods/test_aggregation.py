from collections import namedtuple

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flockstep.errors import InputError
from flockstep_crowd.methods.votes import aggregation
from flockstep_crowd.methods.votes.stopping import doubt, needs_vote

Vote = namedtuple("Vote", "item person answer")
any_votes = st.lists(
    st.builds(Vote, st.integers(0, 8), st.integers(0, 4), st.sampled_from("abc")), min_size=1
)


def aggregate(votes, **options):
    return aggregation.aggregate(*([vote[n] for vote in votes] for n in range(3)), **options)


def simulate(accuracies, *, per_item, shares=(0.5, 0.5), n_items=300):
    """Person p is right with chance accuracies[p], or always answers 0 if that is None."""
    random = np.random.default_rng(0)
    truth = random.choice(len(shares), n_items, p=shares)
    votes = []
    for item, true in enumerate(truth):
        for person in random.choice(len(accuracies), per_item, replace=False):
            wrong = (true + random.integers(1, len(shares))) % len(shares)
            skill = accuracies[person]
            answer = 0 if skill is None else true if random.random() < skill else wrong
            votes.append(Vote(item, int(person), int(answer)))
    return votes, truth


def accuracy(consensus, truth):
    return np.mean([answer == truth[item] for item, answer in consensus.answers.items()])


@pytest.mark.parametrize("shares", [(0.5, 0.5), (0.25,) * 4])
def test_careful_people_outweigh_a_careless_majority(shares):
    votes, truth = simulate([0.95] * 3 + [1 / len(shares)] * 4, per_item=7, shares=shares)
    consensus = aggregate(votes)
    assert accuracy(consensus, truth) > 0.96
    assert consensus.reliability[0] > 0.9
    assert consensus.reliability[6] == pytest.approx(1 / len(shares), abs=0.1)


def test_always_saying_no_to_a_rare_trait_earns_no_trust():
    votes, truth = simulate([0.9] * 4 + [None] * 2, per_item=4, shares=(0.8, 0.2))
    consensus = aggregate(votes)
    assert consensus.reliability[5] < 0.6
    assert np.mean([consensus.answers[item] == 1 for item in np.flatnonzero(truth)]) > 0.75


def test_a_lone_yes_to_a_rare_trait_stands():
    votes = [Vote(item, item % 3, "yes" if item == 0 else "no") for item in range(100)]
    consensus = aggregate(votes)
    assert consensus.answers[0] == "yes"
    assert 0.5 < consensus.confidence[0] < 0.9


@pytest.mark.parametrize("history", [0, 3, 40])
def test_a_tie_between_equals_is_unresolved_whatever_is_common(history):
    votes = [Vote(i, p, "no" if i % 5 else "yes") for i in range(history) for p in "ab"]
    consensus = aggregate([*votes, Vote("tied", "a", "yes"), Vote("tied", "b", "no")])
    assert (consensus.answers["tied"], consensus.confidence["tied"]) == (None, 0.5)


def test_gold_items_show_who_to_believe():
    gold = {item: item % 2 for item in range(12)}
    votes = [Vote(item, "right", answer) for item, answer in gold.items()]
    votes += [Vote(item, "wrong", 1 - answer) for item, answer in gold.items()]
    consensus = aggregate([*votes, Vote("new", "wrong", 0), Vote("new", "right", 1)], gold=gold)
    assert consensus.answers == gold | {"new": 1}


def test_gold_may_hold_an_answer_or_an_item_that_nobody_voted_for():
    assert aggregate([Vote(1, "a", "no")], gold={1: "yes", 2: "no"}).answers == {1: "yes"}


def test_everyone_agreeing_and_nobody_voting():
    consensus = aggregate([Vote(item, person, "no") for item in range(3) for person in "ab"])
    assert consensus.answers == dict.fromkeys(range(3), "no")
    assert consensus.confidence == dict.fromkeys(range(3), 1)
    assert aggregate([]).answers == {}


def test_free_text_is_refused():
    with pytest.raises(InputError, match="8,000 different answers"):
        aggregate([Vote(n, n, n) for n in range(8000)])


@given(any_votes)
def test_the_order_of_votes_changes_nothing(votes):
    forward, backward = aggregate(votes), aggregate(votes[::-1])
    assert forward.answers == backward.answers
    assert forward.confidence == pytest.approx(backward.confidence)
    assert all(0 < confidence <= 1 for confidence in forward.confidence.values())


@pytest.mark.parametrize(
    ("answers", "reliabilities", "needed"),
    [
        ("", None, True),
        ("y", None, True),
        ("yy", None, False),
        ("yny", None, True),
        ("ynyy", None, False),
        ("ynynyny", None, False),
        ("y", [0.95], False),
        ("yy", [0.5, None], True),
        ("yn", [0.99, 0.5], True),
    ],
)
def test_votes_are_asked_for_until_one_answer_leads(answers, reliabilities, needed):
    assert needs_vote(answers, reliabilities) is needed


def test_doubt_falls_as_an_answer_pulls_ahead():
    assert 1 == doubt("") == doubt("yn") > doubt("y") > doubt("yy") > 0

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from flockstep.statements import statement_of
from flockstep_crowd.methods.stand_ins.voter import cast_ballot
from flockstep_crowd.methods.votes.with_model import confirmed
from flockstep_crowd.methods.worth.promise import assess_promise

YES_NO = [True, True, False]


def first_labelled(truth, count, rng, slips=0.04):
    said = np.where(rng.random(len(truth)) < slips, rng.choice(truth, len(truth)), truth)
    return np.where(np.arange(len(truth)) < count, said, -1)


@pytest.mark.parametrize("k", [2, 4])
def test_a_stand_in_answers_alone_only_where_it_is_right(k):
    rng = np.random.default_rng(k)
    truth = rng.integers(k, size=1000)
    items = rng.normal(size=(1000, 20)) + 3.2 * np.eye(k, 20)[truth]
    ballot = cast_ballot(items, None, first_labelled(truth, 200, rng), [True] * k + [False])
    assert ballot.sure.mean() > 0.5
    assert (ballot.chances.argmax(axis=1) == truth)[ballot.sure].mean() > 0.97


@pytest.mark.parametrize("share", [0.5, 0.07])
def test_noise_earns_no_vote_however_sure_it_sounds_or_rare_the_answer(share):
    for seed in range(10):
        rng = np.random.default_rng(seed)
        truth = (rng.random(400) < share).astype(int)
        reading = rng.dirichlet([0.05, 0.05], 400)
        given = first_labelled(truth, 150, rng)
        assert cast_ballot(rng.normal(size=(400, 200)), reading, given, YES_NO).chances is None


def test_a_rare_answer_is_not_lost_to_a_model_that_finds_only_some_of_it():
    rng = np.random.default_rng(0)
    truth = (rng.random(2000) < 0.1).astype(int)
    shows = truth * (rng.random(2000) < 0.4)
    items = rng.normal(size=(2000, 5)) + 6 * shows[:, None]
    ballot = cast_ballot(items, None, first_labelled(truth, 800, rng, slips=0), YES_NO)
    missed = ballot.sure & (truth == 1) & (ballot.chances.argmax(axis=1) == 0)
    assert ballot.record.votes and missed.sum() < 0.2 * truth.sum()  # 0.6 of it never shows


def test_a_reader_is_weighed_by_its_record_and_may_leave_items_out():
    rng = np.random.default_rng(0)
    truth = rng.integers(2, size=300)
    always_wrong = np.eye(2)[1 - truth] * 0.9 + 0.05
    always_wrong[250:] = np.nan
    ballot = cast_ballot(None, always_wrong, first_labelled(truth, 80, rng), YES_NO)
    assert (ballot.chances.argmax(axis=1) == truth)[:250].all()
    assert ballot.sure[:250].all() and not ballot.sure[250:].any()


@given(st.floats(0, 1), st.lists(st.sampled_from("ab"), min_size=1, max_size=6), st.floats(0, 1))
def test_a_model_confirms_only_what_leads_among_people(chance, answers, reliability):
    if confirmed({"a": chance, "b": 1 - chance}, answers, [reliability] * len(answers)):
        assert answers.count("a") != answers.count("b")
        assert len(answers) > 1 or (chance > 0.6 if answers == ["a"] else chance < 0.4)


@pytest.mark.parametrize("classes", [0, 2, 4])
def test_useless_questions_seem_unlikely_and_useful_ones_do_not(classes):
    rng = np.random.default_rng(classes)

    def unlikely(follows):
        y = rng.integers(classes, size=300) if classes else rng.lognormal(size=300)
        said = np.where(rng.random(300) < follows, y > y.mean(), rng.random(300) < 0.5)
        answers = pd.Series(np.where(said, "yes", "no"))
        return assess_promise(answers, y, numeric=not classes).unlikely

    assert np.mean([unlikely(0) for _ in range(40)]) > 0.85
    assert not any(unlikely(0.4) for _ in range(40))


@pytest.mark.parametrize(
    ("question", "statement"),
    [
        ("Was the food good?", "The food was good."),
        ("Was the noise level too high?", "The noise level was too high."),
        ("Is there a boat on the water?", "There is a boat on the water."),
        ("Is this a bee?", "This is a bee."),
        ("Does it have wings?", "It has wings."),
        ("Does this text mention slow service?", "This text mentions slow service."),
        ("Does this mention money?", "This mentions money."),
        ("Did they wait long?", "They did wait long."),
        ("Is it true that the waiter left?", "The waiter left."),
        ("Does “on a petal” describe this picture?", "On a petal."),
        ("¿Es rojo?", "Es rojo."),
        ("Is red?", "Is red."),
    ],
)
def test_a_question_becomes_a_statement(question, statement):
    assert statement_of(question) == statement


@given(st.lists(st.sampled_from(["Is", "does", "the", "it", "this", "a", "of", "x", "?"])))
def test_any_words_make_a_statement(words):
    assert statement_of(" ".join(words)).endswith(".")

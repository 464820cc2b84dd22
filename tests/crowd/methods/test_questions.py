import pytest
from hypothesis import given
from hypothesis import strategies as st

from flockstep_crowd.methods.language.question_warnings import question_warnings
from flockstep_crowd.methods.language.questions import draft_question


@pytest.mark.parametrize(
    ("phrase", "noun", "question"),
    [
        ("has wings", "picture", "Does it have wings?"),
        ("doesn't have wings", "picture", "Does it have wings?"),
        ("no visible wings", "picture", "Does this picture show visible wings?"),
        ("thin waist", "picture", "Does this picture show a thin waist?"),
        ("not very shiny", "picture", "Is it shiny?"),
        ("sitting on a flower", "picture", "Is it sitting on a flower?"),
        ("The edges aren't sharp", "picture", "Are the edges sharp?"),
        ("complains about the wait", "review", "Does this review complain about the wait?"),
        ("the waiter ignored us", "review", "Is it true that the waiter ignored us?"),
        ("high income", "row", "Does this row have high income?"),
        ("色が明るい", "picture", "Is this true of the picture: “色が明るい”?"),
    ],
)
def test_a_draft_asks_the_positive_in_english_word_order(phrase, noun, question):
    assert draft_question(phrase, noun=noun) == question


@given(st.text(max_size=60))
def test_any_phrase_gives_a_question(phrase):
    assert draft_question(phrase).endswith("?")


def warnings(question, others=(), **options):
    return question_warnings(
        question, target="SalePrice", class_names=["ants", "bees"], others=others, **options
    )


@pytest.mark.parametrize(
    ("question", "named"), [("Is it a Bee?", "Bee"), ("Is the sale price high?", "SalePrice")]
)
def test_restating_the_target_is_warned_of(question, named):
    (warning,) = warnings(question)
    assert f"“{named}”" in warning


def test_a_repeat_is_found_by_its_words():
    others = ["Does this picture show wings?", "Is the photo blurry?"]
    assert others[0] in warnings("Is a wing visible?", others)[0]


def test_a_new_question_gets_no_warning():
    others = ["Does this picture show wings?", "Are there over 2 rooms?"]
    for question in ("Does this picture show plants?", "Has it been raining?"):
        assert warnings(question, others) == []
    assert warnings("Are there over 5 rooms?", others) == []

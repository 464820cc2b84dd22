import pytest
from hypothesis import given
from hypothesis import strategies as st

from flockstep_crowd.methods.language.choices import Choice, draft_choice
from flockstep_crowd.methods.language.question_warnings import question_warnings
from flockstep_crowd.methods.language.questions import draft_question


@pytest.mark.parametrize(
    ("phrase", "noun", "question"),
    [
        ("doesn't have wings", "picture", "Does it have wings?"),
        ("has stinger", "picture", "Does it have a stinger?"),
        ("no visible wings", "picture", "Does this picture show visible wings?"),
        ("thinner waist", "picture", "Does this picture show a thin waist?"),
        ("fewer spots", "picture", "Does this picture show many spots?"),
        ("less pollen", "picture", "Does this picture show a lot of pollen?"),
        ("umbrella on beach", "picture", "Does this picture show an umbrella on the beach?"),
        ("not very shiny", "picture", "Is it shiny?"),
        ("hairier", "picture", "Is it hairy?"),
        ("translucent", "picture", "Is it translucent?"),
        ("pink gold colour", "picture", "Is it pink and gold?"),
        ("sitting on leaf", "picture", "Is it sitting on the leaf?"),
        ("walking uphill", "picture", "Is it walking uphill?"),
        ("carrying crumb", "picture", "Is it carrying a crumb?"),
        ("mouth open", "picture", "Is the mouth open?"),
        ("The edges aren't sharp", "picture", "Are the edges sharp?"),
        ("legs is longer", "picture", "Are the legs long?"),
        ("complains about the wait", "text", "Does this text complain about the wait?"),
        ("the waiter ignored us", "text", "Did the waiter ignore them?"),
        ("angry tone", "text", "Does this text have an angry tone?"),
        ("high income", "row", "Does this row have high income?"),
        ("age over 30", "row", "Is the age over 30?"),
        ("rent is medium", "row", "Is the rent medium?"),
        ("debt above 5 leads to default", "row", "Is the debt above 5?"),
        ("people 45 and older", "row", "Does “people 45 and older” describe this row?"),
        ("what a mess", "picture", "Does “what a mess” describe this picture?"),
    ],
)
def test_a_draft_asks_the_positive_about_one_item(phrase, noun, question):
    assert draft_question([phrase], noun=noun).text == question


def test_a_draft_comes_from_the_commonest_trait_that_is_plain_and_well_spelled():
    phrases = ["wow such fur", "furr", "furr", "shaggy", "not hairy", "fuzzy", "very hairy"]
    draft = draft_question(phrases, noun="picture")
    assert (draft.text, draft.source) == ("Is it hairy?", 4)


@pytest.mark.parametrize(
    ("phrases", "question"),
    [
        (["no tiene alas", "tiene alas"], "Tiene alas?"),
        (["patas largas"], "Patas largas?"),
        (["没有翅膀", "有翅膀"], "有翅膀？"),
        (["ไม่มีปีก", "มีปีก"], "มีปีก?"),
    ],
)
def test_a_draft_in_another_language_gets_no_english(phrases, question):
    assert draft_question(phrases, noun="picture", english=False).text == question


VOCABULARY = "the a no not more less is has does did on of than and red wings facing left 2 ate I ,"


@given(
    st.lists(
        st.text(min_size=1, max_size=200)
        | st.lists(st.sampled_from(VOCABULARY.split()), min_size=1, max_size=6).map(" ".join),
        min_size=1,
        max_size=3,
    )
)
def test_any_phrases_give_a_question_that_is_short_enough_to_ask(phrases):
    question = draft_question(phrases, noun="picture").text
    assert question[-1] in "?？" and len(question) <= 180
    draft_choice(phrases)


@pytest.mark.parametrize(
    ("phrases", "question", "options"),
    [
        (
            "brown, brown dog, mostly gray, grey colour, not grey, the dog is golden, black",
            "What colour is it, mainly?",
            "Brown, Grey, Black, Another colour",
        ),
        (
            "4 doors, two doors, has four doors, a single door, no doors",
            "How many doors does it have?",
            "None, One, Two, Four, Another number",
        ),
        (
            "pointy ears, round ears, the ears are flat, rounded ears",
            "What shape are the ears?",
            "Round, Pointed, Flat, Another shape",
        ),
    ],
)
def test_a_topic_with_several_values_gets_a_choice(phrases, question, options):
    choice = draft_choice(phrases.split(", "), thing=["dog"])
    assert choice == Choice(question, tuple(options.split(", ")))


@pytest.mark.parametrize(
    "phrases",
    ["big, little, huge, small", "red roof, blue sky, green grass", "has wings, no wings, wings"],
)
def test_two_values_or_values_of_different_parts_are_no_choice(phrases):
    assert draft_choice(phrases.split(", ")) is None


def test_a_class_is_found_in_a_question_without_spaces():
    assert question_warnings("这是蜜蜂吗？", target="kind", class_names=["蜜蜂"], others=[])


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

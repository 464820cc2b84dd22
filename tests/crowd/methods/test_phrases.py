import pytest
from hypothesis import given
from hypothesis import strategies as st

from flockstep_crowd.methods.language import phrases as splitter

CLASSES = ["Monet", "Sisley", "ants", "bees", "positive", "negative"]


def split_reason(reason, **options):
    return [remark.text for remark in splitter.split_reason(reason, **options)]


@pytest.mark.parametrize(
    ("reason", "phrases"),
    [
        ("thin waist, long legs and red; shiny", ["thin waist", "long legs", "red", "shiny"]),
        ("has wings.It is fuzzy\nbig eyes", ["has wings", "fuzzy", "big eyes"]),
        ("service was so slow but food wasn’t bad", ["service was so slow", "food wasn't bad"]),
        ("HAS WINGS!!! has wings 🐝", ["has wings"]),
        ("花があります。色が明るい", ["花があります", "色が明るい"]),
        ('words like "amazing"', ["words like amazing"]),
    ],
)
def test_a_reason_is_cut_at_punctuation_and_conjunctions(reason, phrases):
    assert split_reason(reason) == phrases


@pytest.mark.parametrize(
    "phrase",
    [
        "black and white",
        "black and yellow stripes",
        "rated 3.5",
        "income above 1,000,000",
        "ratio above .333",
        "colder than -5",
        "opens at 10:30",
        "age between 20 and 30",
        "aged 45 and older",
        "one or more internships",
        "fish and chips",
        "made in the U.S. today",
        "the left wing is broken",
        "tree on the left side of the picture",
        "large property",
    ],
)
def test_numbers_and_set_phrases_stay_whole(phrase):
    assert split_reason(phrase, class_names=CLASSES) == [phrase]


@pytest.mark.parametrize(
    ("reason", "phrases"),
    [
        ("no wings, stripes or hair", ["no wings", "no stripes", "no hair"]),
        ("doesn't have any wings or fur", ["doesn't have any wings", "no fur"]),
        ("neither wings nor fur", ["no wings", "no fur"]),
        ("the sky is not blue or clear", ["the sky is not blue", "not clear"]),
        ("no wings and a long body", ["no wings", "a long body"]),
    ],
)
def test_negation_stays_with_its_topic(reason, phrases):
    assert split_reason(reason) == phrases


@pytest.mark.parametrize(
    ("reason", "phrases"),
    [
        ("I think the left one is a Monet because it has lilies", ["has lilies"]),
        ("The one on the right is black and white", ["black and white"]),
        ("Left: thin waist. Right: hairy body", ["thin waist", "hairy body"]),
        ("it has wings so it's probably a bee", ["has wings"]),
        ("the bee's legs are thicker than the left one", ["legs are thicker"]),
        ("Monet uses softer colours than Sisley", ["uses softer colours"]),
        ("The negative review mentions a long wait", ["mentions a long wait"]),
        ("left has wings right doesnt", ["has wings"]),
        ("a giant plant with bee-like stripes", ["a giant plant with stripes"]),
    ],
)
def test_lead_ins_sides_and_class_names_are_dropped(reason, phrases):
    assert split_reason(reason, class_names=CLASSES) == phrases


@pytest.mark.parametrize(
    ("reason", "remarks"),
    [
        ("shiny lol", {"shiny": True}),
        ("B isnt hairy", {"not hairy": False}),
        ("a is fluffy b is smooth tbh", {"fluffy": True, "smooth": False}),
        ("top is on a petal", {"on a petal": True}),
        ("the top is red", {"the top is red": True}),
        ("a fluffy body", {"a fluffy body": True}),
        ("rich in vitamin B", {"rich in vitamin B": True}),
        ("B: stripes, big eyes. A: plain", {"stripes": False, "big eyes": False, "plain": True}),
        ("stripes, but the other one has spots", {"stripes": True, "has spots": False}),
        ("long legs in the right picture", {"long legs": False}),
        ("the bottom one is rounder than A", {"rounder": False}),
        ("ants have thin legs, bees are kinda fat", {"have thin legs": False, "fat": True}),
        ("left has wings, right has wings", {"has wings": None}),
    ],
)
def test_each_phrase_knows_whether_it_is_about_the_chosen_item(reason, remarks):
    found = splitter.split_reason(reason, class_names=CLASSES, chosen=0, chosen_class=["bees"])
    assert {remark.text: remark.about_chosen for remark in found} == remarks


def test_a_side_is_the_chosen_item_only_if_it_was_chosen():
    about = [splitter.split_reason("B has spots", chosen=c)[0].about_chosen for c in (0, 1, None)]
    assert about == [False, True, None]


@pytest.mark.parametrize(
    ("reason", "phrases"),
    [
        ("¡Es blanco y negro, pero no tiene alas!", ["Es blanco y negro", "no tiene alas"]),
        ("tiene cara de abeja", ["tiene cara de abeja"]),
        ("il est plus grand", ["il est plus grand"]),
        ("因为有翅膀，但是腿很短 没有毛", ["有翅膀", "腿很短", "没有毛"]),
        ("ตัวสีดำ มี 6 ขา ปีกเล็ก ๆ ใส", ["ตัวสีดำ", "มี 6 ขา", "ปีกเล็ก ๆ ใส"]),
        ("มี\u200bปีก", ["มีปีก"]),
        ("不知道", []),
        ("no sé", []),
    ],
)
def test_other_languages_are_cut_into_clauses_and_keep_their_words(reason, phrases):
    assert split_reason(reason, class_names=["abeja", "ปี"]) == phrases


def test_classes_called_yes_and_no_leave_negation_alone():
    assert split_reason("no garden", class_names=["yes", "no"]) == ["no garden"]


def test_a_forecast_is_dropped_only_if_it_is_of_the_target():
    reason = "frequent flyers are more likely to buy travel insurance"
    assert split_reason(reason, target="TravelInsurance") == ["frequent flyers"]
    assert split_reason(reason, target="income") == [reason]


@pytest.mark.parametrize(
    "junk",
    [
        "",
        "  ",
        "asdfgh",
        "aaaa",
        "???",
        "123",
        "idk just a guess",
        "n/a",
        "looks like an ant to me",
    ],
)
def test_junk_gives_no_phrase(junk):
    assert split_reason(junk, class_names=CLASSES) == []


@given(st.text(max_size=200), st.lists(st.text(max_size=8), max_size=3))
def test_any_text_gives_distinct_trimmed_phrases(reason, classes):
    phrases = split_reason(reason, class_names=classes)
    assert len(set(phrases)) == len(phrases)
    assert all(phrase and phrase == phrase.strip() and "\n" not in phrase for phrase in phrases)

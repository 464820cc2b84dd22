"""What kind of word an English word can be, from LemmInflect's lexicon and a few lists."""

import re
from collections.abc import Iterable
from functools import lru_cache

from flockstep_crowd.methods.language import words
from flockstep_crowd.methods.language.words import listed

NUMBERS = "one two three four five six seven eight nine ten eleven twelve".split()  # noqa: SIM905
ARTICLES = listed("a an the this that these those its their his her each every another")
AMOUNTS = listed("some any many few several multiple all both most much lots plenty")
PREPOSITIONS = listed(
    "on in at near under over above below inside outside behind beneath underneath beside by with "
    "from to of for about around across along between against into onto through toward towards "
    "among like than without during after before per"
)
DIRECTIONS = listed(
    "left right up down off out away forward forwards backward backwards upward upwards downward "
    "downwards sideways inside outside indoors outdoors overhead nearby abroad alone "
    "uphill downhill upright"
)
JOINERS = listed("and or &")
PRONOUNS = listed("i me we us you he him she they them it who which what my our your there when")
CLOSED = ARTICLES | AMOUNTS | PREPOSITIONS | JOINERS | PRONOUNS | words.AUXILIARIES

# The lexicon marks every noun that can go without an article, "nose" too. These usually do.
_UNCOUNTABLE = listed(
    "hair fur fuzz pollen water food service music grass sand dirt soil skin light snow fog "
    "contrast detail noise humour humor sarcasm praise slang language money experience income "
    "education paint staff gear rain ice smoke fire sunlight sunshine foliage wood metal glass "
    "plastic concrete tarmac asphalt gravel mud rust text traffic weather work time space value "
    "meat fish bread rice wine beer coffee tea cheese soup pizza pasta chicken fruit sugar salt "
    "decor ambiance ambience health debt credit pressure blood pain damage grammar cargo "
    "camouflage room land nectar care help advice support speed power jargon"
)
_ABSTRACT = re.compile(r"(?:ness|ity|[ae]nc[ey]|ism|tion|ment|ing|ery|ty|age|th)$")
_ADJECTIVE_ENDING = re.compile(
    r"(?:al|ar|ary|ate|ic|ian|ive|ern|ous|ful|less|ble|ile|ed|y|ent|\w{3}ant)$"
)
_NOUNS_IN_ING = listed(
    "building painting drawing ceiling lighting parking clothing writing lettering marking seating "
    "shading spelling wording pricing rating setting housing evening morning colouring coloring"
)


@lru_cache(maxsize=50_000)
def _lemmas(word: str) -> dict[str, tuple[str, ...]]:
    """The word's lemmas, by part of speech. The last part of "two-legged" decides."""
    from lemminflect import getAllLemmas

    return dict(getAllLemmas(word.lower().rpartition("-")[2].removesuffix("'s")))


@lru_cache(maxsize=50_000)
def is_known(word: str) -> bool:
    plain = word.lower()
    listed_here = plain in CLOSED or plain in words.EMPTY or plain in words.ADJECTIVES
    return listed_here or is_number(plain) or bool(_lemmas(plain))


def share_known(phrases: Iterable[str]) -> float:
    """Near 1 for English, and under a half for other languages."""
    found = [is_known(word) for phrase in phrases for word in words.words_of(phrase)]
    return sum(found) / max(len(found), 1)


def is_number(word: str) -> bool:
    return word in NUMBERS or re.fullmatch(r"[-$€£]?\d[\d.,]*[%k+]?", word) is not None


def is_adjective(word: str) -> bool:
    """True where that is its likeliest reading: "rural" and "folded", but not "plant"."""
    kinds = _lemmas(word)
    if word in CLOSED or is_number(word):
        return False
    if word in words.ADJECTIVES or is_participle(word):
        return True
    if word.endswith("ed") and "-" in word:
        return True
    if "ADJ" not in kinds or (word.endswith("ing") and "NOUN" in kinds):
        return False
    return "NOUN" not in kinds or _ADJECTIVE_ENDING.search(word) is not None


def can_be_adjective(word: str) -> bool:
    return is_adjective(word) or "ADJ" in _lemmas(word)


def is_adverb(word: str) -> bool:
    return word.endswith("ly") and set(_lemmas(word)) == {"ADV"}


def is_noun(word: str) -> bool:
    if word in CLOSED or word in DIRECTIONS or is_number(word) or is_adjective(word):
        return False
    return "NOUN" in _lemmas(word)


def is_plural(noun: str) -> bool:
    bases = _lemmas(noun).get("NOUN", (words.singular(noun),))
    return noun == "people" or bases[0] != noun.lower().rpartition("-")[2]


def singular(noun: str) -> str:
    return _lemmas(noun).get("NOUN", (noun,))[0] if "-" not in noun else noun


def plural(noun: str) -> str:
    return noun if is_plural(noun) else next(iter(_forms(noun, "NNS")), f"{noun}s")


def needs_article(noun: str) -> bool:
    if is_plural(noun) or noun in _UNCOUNTABLE:
        return False
    plurals = _forms(noun, "NNS")
    return not (plurals == (noun,) and not noun.endswith(("craft", "sheep", "deer"))) and not (
        noun in plurals and _ABSTRACT.search(noun)
    )


def with_article(phrase: str) -> str:
    vowel = re.match(r"(?!uni|us[eu]|eu|one)[aeiou]|hour|honest|8|1[18]\b", phrase, re.IGNORECASE)
    return f"{'an' if vowel else 'a'} {phrase}"


def verb_of(word: str) -> str:
    """Its infinitive, or an empty string if it is not a verb."""
    return _lemmas(word).get("VERB", ("",))[0]


def is_participle(word: str) -> bool:
    verb = verb_of(word)
    if word.endswith("ed"):
        return bool(verb) and verb != word
    return "NOUN" not in _lemmas(word) and word != verb != "" and word in _forms(verb, "VBN")


def is_past(word: str) -> bool:
    verb = verb_of(word)
    return word != verb != "" and word in _forms(verb, "VBD") and word not in ("left", "ground")


def is_doing(word: str) -> bool:
    return word.endswith("ing") and verb_of(word) not in ("", word) and word not in _NOUNS_IN_ING


def plain_adjective(word: str) -> str:
    """Turn "thinner" into "thin". Other words stay as they are."""
    kinds = _lemmas(word)
    compares = word.endswith("er") and "ADJ" in kinds and "-" not in word
    if word == "worse":
        return "bad"
    return kinds["ADJ"][0] if compares and word not in ("outer", "stranger", "liver") else word


@lru_cache(maxsize=50_000)
def _forms(lemma: str, tag: str) -> tuple[str, ...]:
    from lemminflect import getInflection

    return tuple(getInflection(lemma, tag, inflect_oov=False))

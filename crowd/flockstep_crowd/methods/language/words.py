"""The English word lists behind phrases and questions."""

import re
from collections.abc import Iterable, Sequence


def listed(text: str) -> frozenset[str]:
    """Entries are separated by spaces; an underscore is a space inside one."""
    return frozenset(entry.replace("_", " ") for entry in text.split())


ITEMS = listed(
    "one ones image images picture pictures pic photo photos photograph painting paintings "
    "drawing review reviews text texts item items row rows example option"
)
CONJUNCTIONS = listed(
    "and & or but so yet because because_of becuase bc b/c cause_it cuz coz since due_to while "
    "whilst whereas although though however therefore thus hence plus as_well_as if then "
    "as_it as_they unless cos bcs bcuz tho"
)
COLOURS = listed(
    "black white grey gray red orange yellow green blue purple pink brown gold silver beige "
    "light dark"
)
FIXED_PAIRS = listed(
    "salt_and_pepper fish_and_chips mac_and_cheese bread_and_butter sweet_and_sour "
    "bed_and_breakfast rock_and_roll back_and_forth up_and_down in_and_out over_and_over "
    "again_and_again more_and_more more_or_less hit_or_miss hit_and_miss pros_and_cons "
    "wear_and_tear left_and_right head_and_shoulders above_and_beyond so_so"
)
HEDGES = listed(
    "probably maybe perhaps definitely clearly obviously just also mostly usually generally "
    "typically often honestly basically actually overall kinda sorta def prob literally"
)
CHATTER = listed("lol lmao rofl haha hahaha hehe tbh imo imho idk btw omg ngl xd hmm um uh etc")
LINKS = listed("not more less most much very highly likely unlikely to be of by from always")
AUXILIARIES = listed(
    "is are was were has have had does do did can could will would should isn't aren't wasn't "
    "weren't hasn't haven't doesn't don't didn't can't couldn't won't wouldn't doesnt dont didnt "
    "isnt arent wasnt werent hasnt havent"
)
# Verbs that reasons use, in the third person.
VERBS = listed(
    "has looks seems appears shows contains includes mentions says talks describes uses feels "
    "sounds complains praises recommends depicts lacks sits stands carries wears holds tastes "
    "smells gives makes takes gets goes comes wants likes loves hates lives owns speaks eats "
    "refers expresses suggests ends starts"
)
ADJECTIVES = COLOURS | listed(
    "big small large tiny long short tall wide narrow thin thick fat round flat sharp soft hard "
    "smooth rough bright dull pale warm cold hot cool old young new high low good bad great poor "
    "nice rude slow fast quick loud quiet cheap clean fresh stale bland sweet rich calm plain "
    "simple formal polite vague abstract vivid sad male female single dense sparse huge "
    "wet dry clear visible medium open blank empty full boxy slim blunt oval square dirty"
)
LOOSE_ENDS = listed("a an the of for to with like than as is are be by that which typical too")
# A phrase made of these alone names no trait.
EMPTY = (
    ITEMS
    | HEDGES
    | AUXILIARIES
    | LINKS
    | CHATTER
    | LOOSE_ENDS
    | listed(
        "i i'm im i'd me my we you it it's its this these those they they're them there here he "
        "she in on at about what why how left right first second other both either neither side "
        "no yes yeah nope none nothing something anything some any all same different similar "
        "idk dunno know idea clue sure unsure think thought guess guessed guessing gut feeling "
        "hunch intuition instinct random randomly reason tell say see look looks looked seem seems "
        "seemed feel feels felt must chose choose picked pick obvious really pretty kind sort way "
        "ok okay lol hmm um uh well na test testing blah thanks thank etc answer correct class "
        "result category cannot cant that's thats"
    )
)
# "I don't know", as a whole phrase in other languages.
SHRUGS = listed(
    "no_sé no_se no_lo_sé ni_idea não_sei je_ne_sais_pas keine_ahnung 不知道 猜的 ไม่รู้ เดา"
)

_FRAMING = (EMPTY - listed("left right first second side")) | listed(
    "show contain mention include visible present true and or label target"
)

# Python's letters leave out the vowel and tone marks of Thai and the Indian scripts.
_LETTERS = r"(?:[^\W\d_]|[\u0300-\u036f\u0900-\u0963\u0970-\u0eff])+"
_WORD = re.compile(rf"{_LETTERS}(?:'{_LETTERS})?")
_KEY_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_KEY_RUNS = [row[start : start + 4] for row in _KEY_ROWS for start in range(len(row) - 3)]
_MASHED = re.compile(
    "|".join(run for run in _KEY_RUNS if run != "erty")  # as in "property"
    + r"|^(.{1,3})\1{2,}.?$|^[b-df-hj-np-tv-xz]{5,}$|^[asdfjkl]{7,}$|^asd$|^[a-z]$|^[a-z]{30,}$"
)


def any_of(entries: Iterable[str]) -> str:
    """A pattern for any of the entries, longest first."""
    return f"(?:{'|'.join(map(re.escape, sorted(entries, key=lambda e: (-len(e), e))))})"


def words_of(text: str) -> list[str]:
    """In lower case, without numbers."""
    return _WORD.findall(text.casefold().replace("’", "'"))


def is_gibberish(word: str) -> bool:
    return _MASHED.search(word) is not None


def singular(word: str) -> str:
    return re.sub(
        r"(?<=\w\w)ies$", "y", re.sub(r"(?<=ss|sh|ch)es$|(?<=\w[^sui])(?<!ie)s$", "", word)
    )


def telling_words(text: str) -> list[str]:
    """The words and numbers that say what a text is about. `SalePrice` is two words."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", text)
    return [
        word
        for word in words_of(spaced) + re.findall(r"\d+(?:[.,]\d+)*", text)
        if word not in _FRAMING and singular(word) not in _FRAMING
    ]


def topic(text: str) -> set[str]:
    """Rough stems of the text's content words."""
    return {re.sub(r"(?<=\w{3})(?:ed|ing|e)$", "", singular(w)) for w in telling_words(text)}


def name_pattern(names: Sequence[str]) -> str:
    """A pattern for class names, singular or plural; empty if there are none to look for.

    Classes called "yes", "1" or "high" are not looked for: a reason uses such words for its
    own ends, and "no wings" must not lose its "no".
    """
    forms = set()
    for name in names:
        plain = " ".join(name.casefold().replace("_", " ").split())
        if set(words_of(plain)) - EMPTY - {"true", "false", "high", "low", "medium", "k", "n", "y"}:
            stem = singular(plain)
            forms |= {plain, name.casefold(), stem, f"{stem}s", f"{stem}es", f"{stem[:-1]}ies"}
    return any_of(forms) if forms else ""

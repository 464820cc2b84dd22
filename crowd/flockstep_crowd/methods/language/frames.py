"""Turn a trait into a yes/no question, where its grammar is simple enough to parse.

Each function handles one sentence pattern, and returns an empty string if the words don't fit it.
"""

import re

from flockstep_crowd.methods.language import grammar, words
from flockstep_crowd.methods.language.words import listed

Words = list[str]

_MOST_WORDS = 12
_BE = {"is": "Are", "are": "Are", "was": "Were", "were": "Were"}  # with a plural subject
_MODALS = listed("can could will would should")
_SHOWS = {"picture": "show", "text": "mention"}
_TELLS = listed("show depict mention say talk describe complain praise recommend express refer use")
# What an item has, rather than shows or mentions.
_QUALITIES = listed(
    "colour shape size design style look appearance texture pattern scheme tone language word "
    "wording sentence grammar spelling punctuation mark letter color"
)
_BARE_PLACES = listed(
    "in_flight in_motion on_display in_focus on_top in_use at_home at_work in_front in_view "
    "in_service at_night in_stock on_sale in_profile on_grass on_water in_water on_sand on_snow "
    "on_land on_concrete on_wood on_fire of_age of_focus on_time by_hand"
)
_TAKES_AN_OBJECT = listed("carrying holding wearing eating collecting using showing making facing")
_LIMIT = re.compile(
    r"(?:over|under|above|below|between|equal to|\w+ than(?: or equal to)?|at (?:least|most)) "
    r"\W?\d\S*(?: (?:and|to) \W?\d\S*)?(?: (?:years old|or \w+|\w+))?$"
)
_THIRD_PERSON = {
    "i": "they",
    "we": "they",
    "me": "them",
    "us": "them",
    "my": "their",
    "our": "their",
}


def question_about(trait: str, noun: str) -> str:
    """`noun` is what an item is: "picture", "text" or "row"."""
    found = [
        _THIRD_PERSON.get(word, word)
        for word in re.sub(r"(?<=\w\w)[/+](?=\w\w)", " and ", trait).split()
    ]
    if found[-1:] in (["visible"], ["present"], ["shown"]) and not set(found) & set(_BE):
        found = found[:-1]
    if not 0 < len(found) <= _MOST_WORDS:
        return ""
    asked = _clause(found, noun)
    if not asked and not set(found) & (words.AUXILIARIES | words.VERBS):
        asked = _description(found) or _presence(found, noun) or _part_and_state(found)
    return f"{asked}?" if asked else ""


def _clause(found: Words, noun: str) -> str:
    """A question from "the edges are sharp" or "complains about the wait"."""
    at = next((n for n, word in enumerate(found) if word in words.AUXILIARIES | words.VERBS), None)
    if at is None:
        at = next((n for n in range(len(found)) if _is_other_verb(found, n, noun)), None)
    if at is None:
        return ""
    verb, rest = found[at], found[at + 1 :]
    subject = _subject(found[:at])
    if not subject or not rest or set(rest) & (words.AUXILIARIES - {"have"}):
        return ""
    many = subject == "they" or grammar.is_plural(_head(subject.split()))
    if verb in _BE:
        said = _state(rest) or _identity(rest)
        be = _BE[verb] if many else {"Are": "Is", "Were": "Was"}[_BE[verb]]
        return said and f"{be} {subject} {said}"
    if verb in _MODALS:
        return f"{verb.capitalize()} {subject} {' '.join(rest)}" if grammar.verb_of(rest[0]) else ""
    does = "Did" if grammar.is_past(verb) else "Do" if many else "Does"
    if verb in ("do", "does", "did"):
        verb, rest = rest[0], rest[1:]
    verb = grammar.verb_of(verb)
    if verb == "have":
        had = _things(rest) or _part_and_state_as_object(rest)
        return had and f"{does} {subject} have {had}"
    if subject == "it" and verb in _TELLS:  # the insect has wings, but the review complains
        subject = f"this {noun}"
    return (
        verb
        and " ".join([does, subject, verb, _state(rest) or _things(rest) or " ".join(rest)]).strip()
    )


def _identity(found: Words) -> str:
    """What follows "is", where that is not plainly a state: "a cafe", or a word like "minor"."""
    if len(found) == 1 and (grammar.can_be_adjective(found[0]) or not grammar.is_known(found[0])):
        return found[0]
    is_a_thing = found[0] in grammar.ARTICLES or not grammar.can_be_adjective(_head(found))
    return _things(found) if is_a_thing else ""


def _is_other_verb(found: Words, at: int, noun: str) -> bool:
    """Whether this word is a verb that no list has, as in "pulls a cart" or "he burned it"."""
    word, after = found[at], "".join(found[at + 1 : at + 2])
    has_object = after in grammar.ARTICLES | grammar.PRONOUNS or grammar.is_number(after)
    if at == 0:
        return has_object and word.endswith("s") and bool(grammar.verb_of(word))
    is_story = has_object or found[0] in grammar.PRONOUNS or not grammar.is_participle(word)
    return grammar.is_past(word) and (is_story or (noun == "text" and found[0] == "the"))


def _subject(found: Words) -> str:
    if found in ([], ["it"], ["this"]):
        return "it"
    if found in (["they"], ["he"], ["she"]):
        return found[0]
    return _things(found, article="the") if found[0] not in grammar.AMOUNTS else ""


def _description(found: Words) -> str:
    """A question from "blurry", "on a flower", "walking away" or "a reddish colour"."""
    if words.singular(found[-1]) in ("colour", "color", "coloured", "colored"):
        colours = [word for word in found[:-1] if word not in ("a", "an", "in")]
        if set(colours) & words.COLOURS and (said := _state(colours)):
            return f"Is it {said}"
    if found[-1] in ("use", "purposes") and len(found) > 1 and _are_adjectives(found[:-1]):
        return f"Is it for {' '.join(found)}"
    if len(found) == 2 and found[0] in grammar.DIRECTIONS and grammar.is_doing(found[1]):
        found = found[::-1]
    said = _state(found)
    return said and f"Is it {said}"


def _presence(found: Words, noun: str) -> str:
    """A question from "thin waist" or "snow on the roof"."""
    things = _things(found)
    if not things or _LIMIT.search(" ".join(found[1:])):
        return ""
    is_quality = words.singular(_head(found)) in _QUALITIES
    if is_quality and len(found) == 1:
        return ""
    return f"Does this {noun} {'have' if is_quality else _SHOWS.get(noun, 'have')} {things}"


def _part_and_state(found: Words) -> str:
    """A question from "mouth open" or "age over 30"."""
    for at in range(1, len(found)):
        part, state = _things(found[:at], article="the"), _state(found[at:])
        if part and state:
            return f"{'Are' if grammar.is_plural(_head(found[:at])) else 'Is'} {part} {state}"
    return ""


def _part_and_state_as_object(found: Words) -> str:
    part = _things(found[:-1], article="its") if len(found) > 1 else ""
    return f"{part} {found[-1]}" if part and _state(found[-1:]) else ""


def _state(found: Words) -> str:
    """What can follow "Is it": adjectives, an -ing verb or a place, and any further places."""
    if _LIMIT.match(text := " ".join(found)) or (found and all(map(grammar.is_number, found))):
        return text
    lead, places = _before_places(found)
    if not lead and found[:1] in (["of"], ["than"], ["to"], ["per"]):
        return ""
    doing = lead[0] if lead and grammar.is_doing(lead[0]) else ""
    rest = lead[1:] if doing else lead
    if rest and not _are_adjectives(rest):
        takes_it = doing in _TAKES_AN_OBJECT or rest[0] in grammar.ARTICLES
        if not (doing and takes_it and (things := _things(rest))):
            return ""
        lead = [doing, things]
    where = _places(places)
    return " ".join([_listed(lead), where]).strip() if where or not places else ""


def _are_adjectives(found: Words) -> bool:
    def describes(word: str) -> bool:
        return grammar.is_adjective(word) or word in grammar.DIRECTIONS or found == ["on"]

    plain = [word.rstrip(",") for word in found]
    between = grammar.JOINERS | {"all", "more", "less", "well"}
    return describes(plain[-1]) and all(
        describes(word) or word in between or grammar.is_adverb(word) for word in plain
    )


def _listed(found: Words) -> str:
    """Join the words. "red white blue" becomes "red, white and blue"."""
    colours = [word.rstrip(",") for word in found if word not in grammar.JOINERS]
    if len(colours) > 1 and set(colours) <= words.COLOURS - {"light", "dark"} and "or" not in found:
        return f"{', '.join(colours[:-1])} and {colours[-1]}"
    return " ".join(found)


def _things(found: Words, article: str = "a") -> str:
    """A noun with what describes it and any places after it, with the articles that they lack."""
    if found[:3] == ["a", "lot", "of"] or found[:2] == ["lots", "of"]:
        rest = found[found.index("of") + 1 :]
        return f"a lot of {' '.join(rest)}" if _things(rest) else ""
    lead, places = _before_places(found)
    where = _places(places)
    if not lead or (places and not where):
        return ""
    *before, head = (word.rstrip(",") for word in lead)
    opens = before[0] if before else ""
    counted = opens in grammar.AMOUNTS or grammar.is_number(opens)
    inner = before[counted or opens in grammar.ARTICLES :]
    if not _is_head(head) or not all(map(_can_describe, inner)):
        return ""
    if any(map(grammar.is_number, inner)) or (grammar.is_doing(opens) and len(before) > 1):
        return ""
    text = " ".join(lead)
    if opens in ("a", "an") and "few" not in inner:
        if grammar.is_plural(head):
            return ""
        text = grammar.with_article(" ".join(lead[1:]))
    elif counted:
        if opens not in ("one", "1", "some", "much") and grammar.needs_article(head):
            return ""  # "two door", which may be short for "a two-door car"
    elif opens not in grammar.ARTICLES:
        if article != "a":
            text = f"{article} {text}"
        elif grammar.needs_article(head):
            text = grammar.with_article(text)
    return text and f"{text} {where}".strip()


def _is_head(word: str) -> bool:
    """A word that the lexicon lacks passes if it has no ending of an adjective or a verb."""
    if grammar.is_known(word):
        return grammar.is_noun(word) and not grammar.is_doing(word)
    return word.isalpha() and not re.search(r"(?:y|ed|ing|ish|ful|ous|ble|al|ic|ive|less)$", word)


def _can_describe(word: str) -> bool:
    if word in grammar.JOINERS or word == "few":
        return True
    if word in grammar.CLOSED or not re.fullmatch(r"[\w'-]+", word):
        return False
    if grammar.is_noun(word):
        return not grammar.is_plural(word) or word.endswith("'s")
    return (
        not grammar.verb_of(word)
        or grammar.is_adjective(word)
        or word.endswith("ing")
        or word in ("left", "right")
    )


def _places(found: Words) -> str:
    """Add articles: "on top of hill" becomes "on top of the hill"."""
    if not found:
        return ""
    preposition, rest = found[0], found[1:]
    if _LIMIT.match(" ".join(found)) or rest == ["it"] or rest in (["top"], ["night"]):
        return " ".join(found)
    if preposition in ("with", "like", "for") or (preposition == "of" and len(rest) > 1):
        said = _things(rest) or (_listed(rest) if rest and _are_adjectives(rest) else "")
    elif preposition == "to" and grammar.verb_of(rest[0]) == rest[0]:
        said = ""
    elif f"{preposition} {rest[0]}" in _BARE_PLACES and rest[1:2] in ([], ["of"]):
        said = f"{rest[0]} {_places(rest[1:])}".strip() if len(rest) != 2 else ""
    elif rest in (["left"], ["right"], ["the", "left"], ["the", "right"]):
        said = f"the {rest[-1]}"
    else:
        said = _things(rest, article="the")
    return said and f"{preposition} {said}"


def _before_places(found: Words) -> tuple[Words, Words]:
    """A preposition that ends the phrase, as in "hat on", starts no place."""
    at = next((n for n, word in enumerate(found[:-1]) if word in grammar.PREPOSITIONS), len(found))
    return found[:at], found[at:]


def _head(found: Words) -> str:
    return "".join(_before_places(found)[0][-1:])

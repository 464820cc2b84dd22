"""Split a reason into short phrases that each name one trait.

    "I think the left one is a Monet because it has lilies, and the edges aren't sharp."
        -> ["has lilies", "the edges aren't sharp"]

The word lists are English. A reason in another language is cut into clauses, and loses no word
but its "because" and "but".
"""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass

from flockstep_crowd.methods.language import scripts, sides, words
from flockstep_crowd.methods.language.words import any_of

_CUT = "\n"
_GLUE = "\N{NO-BREAK SPACE}"  # stands for the spaces around an "and" that must not be cut
_MOST_WORDS = 40


def _pattern(source: str) -> re.Pattern[str]:
    return re.compile(source, re.IGNORECASE)


_ITEM = any_of(words.ITEMS)
_BE = r"(?:is|are|was|were|looks?(?: like)?|seems?(?: to be| like)?|(?:must|could|might|has to) be)"
_SURE = any_of(words.HEDGES)
_ADDRESS = _pattern(r"https?://\S+|www\.\S+|\b[\w.+-]{1,64}@[\w-]+\.[\w.]+")
_PUNCTUATION = _pattern(
    r"[;!?…•|()\[\]{}—。，、；！？：（）]|\.{2,}|(?<!\d)[,:]|[,:](?!\d)|\s[-–/+]+\s|-?->|=>"
    r"|(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!\bmrs)(?<!\bmr)(?<!\bdr)(?<!\bst)(?<!\bapprox)"
    r"(?<!\b[a-z]\.[a-z])\.(?=\s|$)|(?<=[a-z]{3})\.(?=(?-i:[A-Z]))"
)
_KEPT_WHOLE = _pattern(
    rf"\b{any_of(words.COLOURS)}(?: (?:and|&|or) (?:(?:dark|light) )?{any_of(words.COLOURS)})+\b"
    rf"|\b{any_of(words.FIXED_PAIRS)}\b|\bbetween (?:\S+ ){{1,3}}?and \S"
    r"|\d%? (?:and|or|&) \W?\d"
    r"|(?<=\S) or (?:more|less|fewer|higher|lower|older|younger|greater|above|below|equal to)\b"
    r"|(?<=\S) (?:and|or) (?:above|below|over|under|up|older|younger|higher|lower|so"
    r"|not|an? half)(?= *$| *\n| (?:than|\d))"
    r"|\d\S{0,9} (?:years )?(?:and|or) (?:more|less|fewer|above|below|over|under|up|so|\w+er)\b"
    r"|\b(?:nothing|anything|not|only|is|was|are|were|looks?|seems?|'s) (?:but|so|yet)\b"
    r"|\bso (?:many|much|few|little)\b|\bas if\b"
)
_CONJUNCTION = re.compile(rf"(?<![^ \n]){any_of(words.CONJUNCTIONS)}(?![^ \n])", re.IGNORECASE)
# "no wings or stripes" denies both; "no wings and a long body" does not.
_DENIED_LIST = _pattern(
    r"(?:\b(?:no|without|neither|lacks?)|(?:n'?t|\bnot) (?:have|see|show|mention)(?: any)?"
    r"|(?P<adjective>n't|\bnot)(?= (?:very )?[\w-]+ n?or ))"
    r" (?P<list>(?:[\w-]+(?: [\w-]+)?, ){0,6}[\w-]+(?: [\w-]+){0,2}),? n?or (?:any )?(?!not?\b)"
)
_LEAD_IN = _pattern(
    rf"^(?:(?:i(?:'d| would)? (?:{_SURE} )?(?:think|thought|believe|guess(?:ed)?|feel|say|reckon"
    r"|chose|picked|noticed?|know|suspect)|(?:i'm|im|i am) (?:\w+ )?(?:sure|guessing)"
    r"|(?:i|you|we) (?:can |could )?(?:\w+ly )?(?:see|tell)|my guess is|it (?:seems|appears))"
    r"(?: that| like)?"
    r"|in my opinion|to me|imo|of course|(?:the|my) reason is|based on|judging (?:by|from)"
    rf"|there(?:'s|s| is| are| was| were)|{_SURE}|which|that(?= (?:has|have|is|are)\b)"
    rf"|(?:it|this|that|they)(?: one)?(?:'s|'re| is| are| was| were)|its|e\.g\.?|i\.e\.?"
    rf"|(?:it|they|this(?: {_ITEM})?|(?:the|that) {_ITEM})(?= (?:{_SURE} )?"
    rf"(?:{any_of(words.VERBS)}|{any_of(words.AUXILIARIES)})\b)"
    rf"|{any_of(words.CHATTER)}|is|are|was|were|when|having)(?: |$)"
)
_LOOSE_END = _pattern(
    rf"(?:^| )(?:{any_of(words.LOOSE_ENDS)}|{_SURE}|{any_of(words.CHATTER)}"
    r"|i think|i guess|to me|(?:in|on|to) it)$"
)
_DENIED_VERB = _pattern(r"^(?:is|are|was|were)n'?t ")
_FORECAST = _pattern(
    r"\b(?:(?:(?:is|are|will) )?(?:(?:much|more|less|most|very) ){0,2}(?:un)?likely"
    r"|tends? to|leads? to|indicates?|results? in)\b"
)
_SYMBOLS = _pattern(r"[\U0001f000-\U0001faff☀-➿\ue000-\uf8ff\ufe0f\x00-\x08]")
_EDGE = _pattern(r"""^(?:[ "'“”‘*_–=,:#~`]|[-.](?!\d))+|[- "'“”‘*_–=.,:#~`]{1,20}$""")


@dataclass(frozen=True)
class Remark:
    text: str
    about_chosen: bool | None  # False: about the other item. None: it can't be told


def split_reason(
    reason: str,
    *,
    class_names: Sequence[str] = (),
    target: str = "",
    chosen: int | None = None,
    chosen_class: Sequence[str] = (),
) -> list[Remark]:
    """The phrases in the order written, each once. Junk gives none.

    `chosen` is the position of the item that the writer picked, and `chosen_class` has the names of
    the class that they took it for. A phrase is about that item until the reason names another.
    """
    text = _normalised(reason)
    if scripts.is_foreign(text):
        remarks = [Remark(clause, True) for clause in _clauses(text)]
    else:
        remarks, mark, predicted = [], sides.CHOSEN, words.topic(target)
        for piece in _pieces(text, class_names, chosen_class):
            named, phrase = _trimmed(_without_forecast(piece, predicted))
            mark = named or mark
            if _says_something(phrase, predicted):
                remarks.append(Remark(phrase, sides.is_about_chosen(mark, chosen)))
    distinct: dict[str, Remark] = {}
    for remark in remarks:
        first = distinct.setdefault(remark.text.casefold(), remark)
        if first.about_chosen != remark.about_chosen:  # it was said of both items
            distinct[remark.text.casefold()] = Remark(first.text, None)
    return list(distinct.values())


def _normalised(reason: str) -> str:
    # NFKC would take Thai's vowel "am" apart.
    parts = reason.replace("\N{ZERO WIDTH SPACE}", "").split("\N{THAI CHARACTER SARA AM}")
    text = "\N{THAI CHARACTER SARA AM}".join(unicodedata.normalize("NFKC", p) for p in parts)
    text = _SYMBOLS.sub(" ", text.replace("’", "'"))
    return _ADDRESS.sub(_CUT, _CUT.join(" ".join(line.split()) for line in text.splitlines()))


def _clauses(text: str) -> list[str]:
    pieces = _PUNCTUATION.sub(_CUT, scripts.CLAUSE_BREAK.sub(_CUT, text)).split(_CUT)
    clauses = (_EDGE.sub("", " ".join(piece.split()[:_MOST_WORDS])).strip() for piece in pieces)
    return [clause for clause in clauses if _says_something(clause, set())]


def _pieces(text: str, class_names: Sequence[str], chosen_class: Sequence[str]) -> list[str]:
    text = sides.NEXT_SUBJECT.sub(_CUT, sides.marked(text))
    text = _DENIED_LIST.sub(_deny_each, text)
    text = _without_classes(text, class_names, chosen_class)
    text = _PUNCTUATION.sub(_CUT, text)
    text = _KEPT_WHOLE.sub(lambda kept: kept[0].replace(" ", _GLUE), text)
    return _CONJUNCTION.sub(_CUT, text).split(_CUT)


def _deny_each(denial: re.Match[str]) -> str:
    verb = denial.string[denial.start() : denial.start("list")].replace("neither", "no")
    again = ", not " if denial["adjective"] else ", no "
    return verb + denial["list"].replace(", ", again) + again


def _without_classes(text: str, class_names: Sequence[str], chosen_class: Sequence[str]) -> str:
    """Drop "is probably a Monet" whole, and the bare name elsewhere."""
    name = words.name_pattern(class_names)
    if not name:
        return text
    named = rf"\b(?:(?:an?|the|most|all) )?(?<!-){name}(?:'s?|-like|-?ish)?(?: {_ITEM})?(?![\w-])"
    claim = (
        rf"(?:\b(?:{_BE}|will|would|isn't|aren't|means|makes|indicates?|suggests?|leads?|tends?)"
        rf"|'s|'re)(?: (?:{any_of(words.LINKS)}|{_SURE})){{0,6}} {named}"
    )
    text = re.sub(claim, _CUT, text, flags=re.IGNORECASE)
    subject = rf"{named}(?= (?:{_SURE} )?{any_of(words.VERBS | words.AUXILIARIES)}\b)"
    own = words.name_pattern(chosen_class)

    def as_pronoun(mention: re.Match[str]) -> str:
        is_other = own and not re.search(rf"\b{own}\b", mention[0], re.IGNORECASE)
        return f"{_CUT}{sides.OTHER if is_other else sides.CHOSEN}it"

    text = re.sub(subject, as_pronoun, text, flags=re.IGNORECASE)
    return re.sub(rf"(?:\b(?:than|unlike|like|for|of|in) )?{named}", "", text, flags=re.IGNORECASE)


def _without_forecast(phrase: str, target: set[str]) -> str:
    """Drop "are more likely to take travel insurance", if that is what is being predicted."""
    forecast = _FORECAST.search(phrase)
    if forecast and target and target <= words.topic(phrase[forecast.start() :]):
        return phrase[: forecast.start()]
    return phrase


def _trimmed(piece: str) -> tuple[str, str]:
    """The mark of the item that the piece names, if it names one, and its phrase."""
    mark = "".join(sides.MARK.findall(piece)[:1])
    phrase = " ".join(sides.MARK.sub("", piece).split()[:_MOST_WORDS])
    while True:
        subject, shorter = sides.without_subject(_EDGE.sub("", phrase))
        mark = mark or subject
        for padding in (_LEAD_IN, _LOOSE_END):
            shorter = padding.sub("", shorter).strip()
        shorter = _DENIED_VERB.sub("not ", shorter)
        if shorter == phrase:
            return mark, _with_paired_quotes(phrase.lower() if phrase.isupper() else phrase)
        phrase = shorter


def _with_paired_quotes(phrase: str) -> str:
    """Trimming the edges can leave half of a pair of quotation marks."""
    phrase = re.sub(r'["“”]', "", phrase)
    return re.sub(r"(?<!\w)'|(?<!s)'(?!\w)", "", phrase)


def _says_something(phrase: str, target: set[str]) -> bool:
    """Only naming the target ("the sentiment is") says nothing."""
    if phrase.casefold() in words.SHRUGS or (target and words.topic(phrase) == target):
        return False
    return any(
        word not in words.EMPTY and not words.is_gibberish(word) for word in words.words_of(phrase)
    )

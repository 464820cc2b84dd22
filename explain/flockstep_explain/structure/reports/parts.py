"""What several reports share."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.utils.text import get_text_list

from flockstep.stats.rounding import chance_text
from flockstep.vocabulary.terms import Vocabulary
from flockstep_explain.structure.models import Data
from flockstep_explain.structure.questions import Question
from flockstep_explain.structure.variables import Variable
from flockstep_explain.vocabulary.loading import load_vocabulary

MAX_WORDS = 3


@dataclass(frozen=True)
class Report:
    summary: str  # the finding, in a sentence or two
    rows: int  # the development rows that it was computed on


@dataclass(frozen=True)
class NamedFeature:
    id: int
    name: str


@dataclass(frozen=True)
class NamedVariable:
    key: str  # for `use`: c and a column's id, or f and a feature's
    name: str
    is_column: bool


@dataclass(frozen=True)
class RowMap:
    """A sample of the rows on the first two components."""

    x: list[float]
    y: list[float]
    colour: list[float]  # the target or its class code; for clusters, the cluster from 0


@dataclass(frozen=True)
class RowCluster:
    number: int
    words: str
    rows: int
    share: float
    target: str


def vocabulary_of(question: Question, data: Data) -> Vocabulary:
    """The vocabulary of the features in a stored result, in the result's order."""
    ids = data.get("features", [])
    features = question.project.features.select_related("column").in_bulk(ids)
    return load_vocabulary(question.project, [features[pk] for pk in ids])


def named_variables(question: Question) -> list[NamedVariable]:
    return [NamedVariable(v.key, v.name, v.is_column) for v in question.variables]


def row_clusters(question: Question, data: Data, words: Sequence[str]) -> list[RowCluster]:
    vocabulary = vocabulary_of(question, data)
    each = zip(words, data["sizes"], data["targets"], strict=True)
    return [
        RowCluster(number, text, size, size / data["rows"], _target_text(vocabulary, target))
        for number, (text, size, target) in enumerate(each, 1)
    ]


def in_words(variables: Sequence[Variable], strengths: Sequence[float], floor: float = 0) -> str:
    """The few variables that stand out: "high glucose, high age and low insulin"."""
    ranked = sorted(zip(variables, strengths, strict=True), key=lambda pair: -abs(pair[1]))
    least = max(floor, abs(ranked[0][1]) / 2)
    telling = [(variable, size > 0) for variable, size in ranked[:MAX_WORDS] if abs(size) >= least]
    # negatives last, so that a "not" can't seem to cover the rest
    telling.sort(key=lambda pair: not pair[1])
    return get_text_list([variable.phrase(up=up) for variable, up in telling], "and")


def _target_text(vocabulary: Vocabulary, target: list[float]) -> str:
    """Describe a cluster's target, given its mean or the share of each class."""
    name = vocabulary.target.name
    if not vocabulary.classes:
        return f"{name}: {vocabulary.target.amount(target[0] * vocabulary.scale)} on average"
    pairs = list(zip(vocabulary.classes, target, strict=True))
    commonest = [pair for pair in sorted(pairs, key=lambda pair: -pair[1])[:MAX_WORDS] if pair[1]]
    shown = pairs[1:] if len(pairs) == 2 else commonest
    return f"{name}: " + ", ".join(f"{label} ({chance_text(share)})" for label, share in shown)

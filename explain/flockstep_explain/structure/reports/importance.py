"""The model's own split importance, beside the leaderboard's measures."""

from dataclasses import dataclass, replace

from django.utils.text import get_text_list

from flockstep.measures.results import LABELS, MEASURES
from flockstep.tables.wording import quote
from flockstep_explain.leaderboard.standings import load_standings
from flockstep_explain.structure.models import Data
from flockstep_explain.structure.questions import Question
from flockstep_explain.structure.reports.parts import (
    NamedFeature,
    Report,
    vocabulary_of,
)

NOTICEABLE_SHARE = 0.03
MEASURE_LABELS = {"split": "Splits"} | LABELS


@dataclass(frozen=True)
class SplitImportance(NamedFeature):
    """The leaderboard's four measures are null until the feature is scored."""

    split: float  # its share of the training loss that the model's splits removed
    splits: float  # the number of splits on it, averaged over the folds
    permutation: float | None = None
    gain: float | None = None
    shap: float | None = None
    mi: float | None = None
    overrated: bool = False  # much used in training, but no help on held-out rows

    def by(self, measure: str) -> float:
        return getattr(self, measure) or 0.0


@dataclass(frozen=True)
class Importance(Report):
    features: list[SplitImportance]


def importance(question: Question, data: Data) -> Importance:
    terms, standings = vocabulary_of(question, data).terms, load_standings(question.project)
    scored = {entry.feature.pk: entry.measures for entry in standings.entries}
    features = []
    for term, share, splits in zip(terms, data["shares"], data["splits"], strict=True):
        feature = SplitImportance(term.feature, term.name, share, splits)
        if (measures := scored.get(term.feature)) and standings.floors:
            useful = measures.twins or measures.permutation.clears(standings.floors.permutation)
            values = {name: getattr(measures, name).value for name in MEASURES}
            feature = replace(feature, **values, overrated=share >= NOTICEABLE_SHARE and not useful)
        features.append(feature)
    features.sort(key=lambda feature: -feature.split)
    return Importance(_summary(features), data["rows"], features)


def _summary(features: list[SplitImportance]) -> str:
    leads: dict[SplitImportance, list[str]] = {}
    for measure, label in MEASURE_LABELS.items():
        leader = max(features, key=lambda feature: feature.by(measure))
        if leader.by(measure) > 0:
            leads.setdefault(leader, []).append(label if label.isupper() else label.lower())
    sentences = []
    for leader, words in leads.items():
        where = f"on {get_text_list(list(words), 'and')}"
        where = "every measure" if len(words) == len(MEASURE_LABELS) else where
        sentences.append(f"{quote(leader.name)} leads {where}.")
    if any(feature.permutation is None for feature in features):
        sentences.append("The leaderboard has yet to score some features.")
    return " ".join(sentences) or "The model makes no splits."

"""How interpretable each feature is: its name, description and units, and what members think."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property, partial

from django.http import Http404
from django.shortcuts import get_object_or_404

from flockstep.stats.sampling import sample_rows
from flockstep.vocabulary.terms import Term
from flockstep_explain.vocabulary.loading import (
    Shown,
    entry_of,
)
from flockstep_explain.vocabulary.models import Opinion
from flockstep_features.models import Feature
from flockstep_platform.models import Project, User

EXAMPLES = 3
PLACEHOLDERS = {"col", "column", "feat", "feature", "field", "unnamed", "value", "var", "variable"}


@dataclass(frozen=True)
class Readability:
    feature: Feature
    term: Term
    description: str
    concept: str
    sample_texts: Callable[[], list[str]]  # lazy: only the features on the page need it
    named: bool
    in_real_units: bool  # or it needs none
    meaningful: int  # members who find it so
    unclear: int
    own_opinion: bool | None

    @cached_property
    def examples(self) -> list[str]:
        return list(dict.fromkeys(self.sample_texts()))[:EXAMPLES]

    @property
    def checks(self) -> list[tuple[str, bool, str]]:
        """Each check's label if it passes, whether it passes, and its label if it fails."""
        return [
            ("Readable name", self.named, "Name reads as code"),
            ("Described", bool(self.description), "No description"),
            ("Real units", self.in_real_units, "No unit"),
        ]

    @property
    def complete(self) -> bool:
        return all(holds for _, holds, _ in self.checks)


def shown_feature(project: Project, feature_id: int) -> Feature:
    feature = get_object_or_404(project.features, pk=feature_id)
    if not feature.has_values:
        raise Http404
    return feature


def is_readable_name(name: str) -> bool:
    """Whether the name has a real word, and isn't an identifier like lot_area or lotArea."""
    if re.search(r"_|[a-z]{2}[A-Z]|[a-z]\.[a-z]", name):
        return False
    words = [word for word in re.findall(r"[^\W\d]+", name.lower()) if word not in PLACEHOLDERS]
    return any(not w.isascii() or (len(w) > 2 and set(w) & set("aeiouy")) for w in words)


def assess(project: Project, features: Sequence[Feature], viewer: User) -> list[Readability]:
    shown, rows = Shown(project, features), sample_rows(project.n_development, 30)
    vocabulary, columns, wordings = shown.vocabulary, shown.columns, shown.wordings
    concepts = {pk: concept.name for concept in vocabulary.concepts for pk in concept.features}
    opinions = list(Opinion.objects.filter(feature__project=project))
    counts = Counter((opinion.feature_id, opinion.meaningful) for opinion in opinions)
    own = {o.feature_id: o.meaningful for o in opinions if o.member_id == viewer.pk}

    def one(position: int) -> Readability:
        feature, term = features[position], vocabulary.terms[position]
        column = columns[term.columns[0]] if len(term.columns) == 1 else None
        labelled = wordings[feature.pk].label or (column and entry_of(column).label)
        bare = [n for n in term.notations if n.quantity and not (n.unit or n.labels)]
        description = feature.description or (column.description if column else "")
        if column and feature.column_id is not None:
            description = column.description or description
        return Readability(
            feature=feature,
            term=term,
            description=description,
            concept=concepts.get(feature.pk, ""),
            sample_texts=partial(shown.texts, position, rows),
            named=bool(labelled) or is_readable_name(term.name),
            in_real_units=term.display is not None or not bare,
            meaningful=counts[feature.pk, True],
            unclear=counts[feature.pk, False],
            own_opinion=own.get(feature.pk),
        )

    return list(map(one, range(len(features))))

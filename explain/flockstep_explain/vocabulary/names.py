"""Features' readable names, found without loading their values."""

from collections.abc import Sequence

from flockstep_explain.vocabulary.loading import columns_by_name, entry_of, wordings_of
from flockstep_features.models import Feature
from flockstep_platform.models import Project


def readable_names(project: Project, features: Sequence[Feature]) -> dict[int, str]:
    """By feature id. Empty where nobody has given one."""
    columns, wordings = columns_by_name(project), wordings_of(project, features)
    labels = {column.pk: entry_of(column).label for column in columns.values()}
    return {f.pk: wordings[f.pk].label or labels.get(f.column_id or 0, "") for f in features}


def search_words(project: Project, features: Sequence[Feature]) -> dict[int, str]:
    """By feature id: its readable name and concept, and what the dictionary says of its columns."""
    columns, wordings = columns_by_name(project), wordings_of(project, features)

    def words(feature: Feature) -> str:
        wording = wordings[feature.pk]
        read = [columns[name] for name in feature.inputs if name in columns]
        described = [column.description for column in read if column.pk == feature.column_id]
        labels = [entry_of(column).label for column in read]
        return " ".join([wording.label, wording.concept, *labels, *described])

    return {feature.pk: words(feature) for feature in features}

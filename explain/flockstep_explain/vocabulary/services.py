"""Changes to a project's vocabulary. None of them alters a value, a score or the revision."""

import math
from collections.abc import Sequence
from typing import Any

from django.core.files.uploadedfile import UploadedFile

from flockstep.errors import InputError
from flockstep.tables.limits import check_bytes
from flockstep.tables.schema import Kind
from flockstep.tables.wording import quote
from flockstep.vocabulary.notation import label_key
from flockstep_explain.vocabulary.dictionary import Dictionary, in_row_of, read_dictionary
from flockstep_explain.vocabulary.loading import columns_by_name, wordings_of
from flockstep_explain.vocabulary.models import Entry, Opinion, Wording
from flockstep_features.models import Feature
from flockstep_features.review.notes import describe_column
from flockstep_platform.db.locks import writing
from flockstep_platform.models import Column, Project, User
from flockstep_platform.web.uploads import on_disk

MAX_FILE_BYTES = 10_000_000
MAX_LENGTH = 200
MAX_UNIT_LENGTH = 40
MAX_VALUE_LABELS = 5000


def import_dictionary(*, project: Project, file: "UploadedFile[bytes]") -> Dictionary:
    """All of the file is applied, or none. An empty cell keeps the current value."""
    check_bytes("The dictionary", file.size or 0, MAX_FILE_BYTES)
    columns = columns_by_name(project)
    with on_disk(file) as path:
        dictionary = read_dictionary(path, list(columns))
    with writing(project.pk):
        for name, fields in dictionary.entries.items():
            with in_row_of(name):
                define_column(column=columns[name], **fields)
    return dictionary


def define_column(
    *,
    column: Column,
    label: str | None = None,
    description: str | None = None,
    unit: str | None = None,
    scale: float | None = None,
    value_labels: dict[str, str] | None = None,
) -> None:
    """Change the parts that are given."""
    changes: dict[str, Any] = _lines(label=label, unit=unit)
    if scale is not None:
        if not 0 < scale < math.inf:
            raise InputError("The scale must be a number above 0.")
        changes["scale"] = scale
    if value_labels is not None:
        if len(value_labels) > MAX_VALUE_LABELS:
            raise InputError(f"A column can have {MAX_VALUE_LABELS:,} value labels.")
        changes["value_labels"] = {
            label_key(_line("value", value)): _line("value label", text)
            for value, text in value_labels.items()
        }
    with writing(column.project_id):
        column.entry = Entry.objects.update_or_create(column=column, defaults=changes)[0]
        if description is not None:
            describe_column(column=column, description=description.replace("\0", ""))


def word_feature(
    *,
    feature: Feature,
    label: str | None = None,
    unit: str | None = None,
    concept: str | None = None,
    display: str | None = None,
) -> None:
    """Change the parts that are given. `display` is a column's name, or empty for none."""
    changes: dict[str, Any] = _lines(label=label, unit=unit, concept=concept)
    if unit and feature.column_id is not None:
        raise InputError(f"“{feature}” is a column. Give its unit in the dictionary.")
    with writing(feature.project_id):
        if display is not None:
            choices = {column.name: column for column in display_columns(feature.project)}
            if display and display not in choices:
                raise InputError(
                    f"{quote(display)} is not a column that features may read and show."
                )
            changes["display"] = choices.get(display)
        old = wordings_of(feature.project, [feature])[feature.pk]
        kept = {name: getattr(old, name) for name in ("label", "unit", "concept", "display")}
        Wording.objects.update_or_create(feature=feature, defaults=kept | changes)


def display_columns(project: Project) -> list[Column]:
    columns = columns_by_name(project).values()
    return [column for column in columns if column.is_readable and column.kind != Kind.IMAGE]


def set_concept(*, project: Project, name: str, feature_ids: Sequence[int]) -> None:
    """Set a concept's features. An empty list deletes the concept."""
    name = _line("name", name)
    with writing(project.pk):
        Wording.objects.filter(feature__project=project, concept=name).update(concept="")
        _put_in_concept(project, name, feature_ids)


def add_to_concept(*, project: Project, name: str, feature_ids: Sequence[int]) -> str:
    """Create a concept or add to it, and return its name. No feature leaves another concept."""
    with writing(project.pk):
        features = list(project.features.accepted())
        now = {pk: wording.concept for pk, wording in wordings_of(project, features).items()}
        name = _line("name", name)
        name = next((old for old in now.values() if old.casefold() == name.casefold()), name)
        for feature in features:
            if feature.pk in feature_ids and now[feature.pk] not in ("", name):
                raise InputError(
                    f"“{feature}” is already in the concept {quote(now[feature.pk])}. "
                    "Dissolve that first, or move the feature under its Edit."
                )
        _put_in_concept(project, name, feature_ids)
    return name


def _put_in_concept(project: Project, name: str, feature_ids: Sequence[int]) -> None:
    if not name:
        raise InputError("Give the concept a name.")
    features = project.features.in_bulk(feature_ids)
    if strangers := [pk for pk in feature_ids if pk not in features]:
        raise InputError(f"This project has no feature {strangers[0]}.")
    for feature in features.values():
        word_feature(feature=feature, concept=name)


def give_opinion(*, feature: Feature, member: User, meaningful: bool | None) -> None:
    """None withdraws the member's opinion."""
    with writing(feature.project_id):
        Opinion.objects.filter(feature=feature, member=member).delete()
        if meaningful is not None:
            Opinion.objects.create(feature=feature, member=member, meaningful=meaningful)


def _lines(**texts: str | None) -> dict[str, str]:
    return {what: _line(what, text) for what, text in texts.items() if text is not None}


def _line(what: str, text: str) -> str:
    text = " ".join(text.replace("\0", "").split())
    most = MAX_UNIT_LENGTH if what == "unit" else MAX_LENGTH
    if len(text) > most:
        raise InputError(f"The {what} {quote(text)} is over the limit of {most} characters.")
    return text

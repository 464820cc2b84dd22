from typing import Any

from django import forms

from flockstep.errors import InputError
from flockstep.tables.schema import Kind
from flockstep.tables.wording import spell
from flockstep_explain.vocabulary.dictionary import (
    parse_scale,
    parse_value_labels,
    write_value_labels,
)
from flockstep_explain.vocabulary.loading import entry_of
from flockstep_explain.vocabulary.models import Wording
from flockstep_explain.vocabulary.services import MAX_LENGTH, MAX_UNIT_LENGTH, display_columns
from flockstep_features.models import Feature
from flockstep_features.review.notes import MAX_LENGTH as MAX_DESCRIPTION_LENGTH
from flockstep_platform.models import Column


def _text(label: str, help_text: str = "", most: int | None = MAX_LENGTH, rows: int = 0) -> Any:
    widget = forms.Textarea({"rows": rows}) if rows else None
    return forms.CharField(
        label=label, help_text=help_text, max_length=most, required=False, widget=widget
    )


class EntryForm(forms.Form):
    label = _text("Readable name")
    description = _text("Description", most=MAX_DESCRIPTION_LENGTH, rows=2)
    unit = _text("Unit", "Such as $, %, years or mg/dL.", MAX_UNIT_LENGTH)
    scale = _text("Scale", "Multiplies the stored numbers: 1000 if the table counts in thousands.")
    value_labels = _text("Value labels", "One on each line, such as “1 = poor”.", most=None, rows=3)

    def __init__(self, data: Any, column: Column) -> None:
        entry = entry_of(column)
        initial = {
            "label": entry.label,
            "description": column.description,
            "unit": entry.unit,
            "scale": spell(entry.scale),
            "value_labels": write_value_labels(entry.value_labels),
        }
        super().__init__(data, initial=initial, prefix=f"column-{column.pk}")
        self.column = column
        self.fields["label"].widget.attrs["placeholder"] = column.name
        if column.kind != Kind.NUMBER:
            del self.fields["unit"], self.fields["scale"]

    def clean_scale(self) -> Any:
        return _parsed(parse_scale, self.cleaned_data["scale"] or "1")

    def clean_value_labels(self) -> Any:
        return _parsed(parse_value_labels, self.cleaned_data["value_labels"])


class WordingForm(forms.Form):
    label = _text("Name in explanations")
    unit = _text(
        "Unit of its own values",
        "With a unit, the feature shows its own values, and never those of its column.",
        MAX_UNIT_LENGTH,
    )
    display = forms.ChoiceField(
        label="Show it as",
        required=False,
        help_text="Show another column's values instead, such as a place name for coordinates.",
    )
    concept = _text("Concept", "Features of one concept add up to one line of an explanation.")

    def __init__(self, data: Any, feature: Feature, wording: Wording) -> None:
        initial = {name: getattr(wording, name) for name in ("label", "unit", "concept")}
        super().__init__(data, initial=initial | {"display": str(wording.display or "")})
        others = [(c.name, c.name) for c in display_columns(feature.project) if c != feature.column]
        self.fields["display"].choices = [("", "Its usual values"), *others]  # type: ignore[attr-defined]
        self.fields["concept"].widget.attrs["list"] = "concepts"
        if feature.column_id is not None:
            del self.fields["unit"]
            if not wording.label:
                del self.fields["label"]


def _parsed(parse: Any, text: str) -> Any:
    try:
        return parse(text)
    except InputError as error:
        raise forms.ValidationError(str(error)) from None

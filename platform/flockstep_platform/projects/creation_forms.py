"""The forms that turn an upload into a `Setup`."""

from typing import TYPE_CHECKING, Any

from django import forms

from flockstep_platform.errors import InputError
from flockstep_platform.projects.names import MAX_NAME_LENGTH, free_slug
from flockstep_platform.tables.schema import ReadOptions, Setup, Task, Use

if TYPE_CHECKING:
    from flockstep_platform.tables.preview import Preview

USES = [
    (Use.INPUT, "Input"),
    (Use.ID, "Id of the row"),
    (Use.GROUP, "Group: keep its rows in one fold"),
    (Use.TIME, "Time: train on the past only"),
    (Use.UNAVAILABLE, "Unavailable when predicting"),
]
ENCODINGS = [
    ("", "Unicode"),
    ("windows-1252", "Western European (windows-1252)"),
    ("windows-1250", "Central European (windows-1250)"),
    ("windows-1251", "Cyrillic (windows-1251)"),
    ("macintosh", "Older Macs (macintosh)"),
    ("shift_jis", "Japanese (shift_jis)"),
    ("gbk", "Simplified Chinese (gbk)"),
    ("big5", "Traditional Chinese (big5)"),
    ("euc-kr", "Korean (euc-kr)"),
    ("utf-16le", "UTF-16 without a mark (utf-16le)"),
]


class UploadForm(forms.Form):
    file = forms.FileField(
        label="A table, or a ZIP of images",
        help_text="CSV, TSV, Excel, Parquet or JSON Lines. For images, one folder per class.",
        error_messages={"empty": "This file is empty."},
    )


class ReadingForm(forms.Form):
    date_order = forms.ChoiceField(
        required=False,
        choices=[("", "Work it out"), ("day-first", "Day first"), ("month-first", "Month first")],
    )
    decimal = forms.ChoiceField(
        label="Decimal mark",
        required=False,
        choices=[("", "Work it out"), (".", "Point: 1.5"), (",", "Comma: 1,5")],
    )
    encoding = forms.ChoiceField(required=False, choices=ENCODINGS)
    sheet = forms.CharField(required=False, help_text="Of a workbook.")

    def options(self) -> ReadOptions:
        return ReadOptions(**self.cleaned_data) if self.is_valid() else ReadOptions()


class SetupForm(forms.Form):
    name = forms.CharField(label="Project name", max_length=MAX_NAME_LENGTH)
    target = forms.TypedChoiceField(label="What do you want to predict?", coerce=int)
    task = forms.ChoiceField(
        label="The target holds",
        required=False,
        choices=[
            ("", "Work it out"),
            (Task.BINARY, "Two classes"),
            (Task.MULTICLASS, "Several classes"),
            (Task.NUMERIC, "Numbers"),
        ],
    )
    positive = forms.CharField(
        label="Positive class", required=False, help_text="Optional, for two classes."
    )
    baseline = forms.ChoiceField(
        label="The model starts with",
        choices=[("all", "Every usable column"), ("none", "Nothing: the team adds it all")],
    )

    def __init__(self, preview: "Preview", *args: Any, **kwargs: Any) -> None:
        """Columns go by their position, since a name may be any text at all."""
        super().__init__(*args, **kwargs)
        self.preview = preview
        names = [(i, column.name) for i, column in enumerate(preview.columns)]
        self.fields["target"].choices = [("", "Choose a column"), *names]  # type: ignore[attr-defined]
        for i, column in enumerate(preview.columns):
            if column.use == Use.TARGET:
                self.fields["target"].initial = i
            self.fields[f"use_{i}"] = forms.ChoiceField(
                choices=USES,
                initial=Use.INPUT if column.use == Use.TARGET else column.use,
                widget=forms.Select({"aria-label": f"Use of {column.name}"}),
            )

    def columns(self) -> list[tuple[Any, forms.BoundField]]:
        return [(column, self[f"use_{i}"]) for i, column in enumerate(self.preview.columns)]

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        try:
            free_slug(name)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        return name

    def clean(self) -> None:
        for use in (Use.ID, Use.GROUP, Use.TIME):
            if len(names := self._columns_for(use)) > 1:
                self.add_error(None, f"Only one column can be the {use}: {', '.join(names)}.")

    def setup(self, reading: ReadOptions) -> Setup:
        data = self.cleaned_data
        return Setup(
            target=self.preview.columns[data["target"]].name,
            id="".join(self._columns_for(Use.ID)),
            group="".join(self._columns_for(Use.GROUP)),
            time="".join(self._columns_for(Use.TIME)),
            exclude=self._columns_for(Use.UNAVAILABLE),
            baseline=None if data["baseline"] == "all" else (),
            task=Task(data["task"]) if data["task"] else None,
            positive=data["positive"],
            reading=reading,
        )

    def _columns_for(self, use: Use) -> tuple[str, ...]:
        return tuple(
            column.name
            for i, column in enumerate(self.preview.columns)
            if self.cleaned_data.get(f"use_{i}") == use and i != self.cleaned_data.get("target")
        )

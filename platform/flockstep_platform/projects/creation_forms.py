"""The forms that turn an upload into a `Setup`."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import PurePath
from typing import Any

from django import forms
from django.http import QueryDict

from flockstep.errors import InputError
from flockstep.tables.schema import AmbiguityError, Kind, ReadOptions, Setup, Task, Use
from flockstep_platform.advice import for_pages
from flockstep_platform.models import Job, Upload
from flockstep_platform.projects.names import MAX_NAME_LENGTH, free_slug
from flockstep_platform.projects.previews import NotReadYet, preview_of, quick_preview, sheets_of

KINDS = [
    (Kind.NUMBER, "Number"),
    (Kind.CATEGORY, "Category"),
    (Kind.BOOLEAN, "Yes or no"),
    (Kind.DATE, "Date"),
    (Kind.TEXT, "Free text"),
    (Kind.IMAGE, "Image"),
]
USES = [
    (Use.INPUT, "Input"),
    (Use.ID, "Id of the row"),
    (Use.GROUP, "Group: keep its rows in one fold"),
    (Use.TIME, "Time: train on the past only"),
    (Use.UNAVAILABLE, "Unavailable when predicting"),
]
REFRESH = {"data-refresh": True}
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
    ("utf-16le", "UTF-16 with no BOM (utf-16le)"),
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
        choices=[
            ("", "Detect automatically"),
            ("day-first", "Day first"),
            ("month-first", "Month first"),
        ],
    )
    decimal = forms.ChoiceField(
        label="Decimal separator",
        required=False,
        choices=[("", "Detect automatically"), (".", "Point: 1.5"), (",", "Comma: 1,5")],
    )
    encoding = forms.ChoiceField(required=False, choices=ENCODINGS)
    sheet = forms.CharField(required=False, help_text="The workbook's sheet to read.")
    header_row = forms.IntegerField(required=False, min_value=1, help_text="Counted from 1.")

    problem = ""  # why the file can't be read at all
    job: Job | None = None  # the job that is reading a large file

    def __init__(self, data: QueryDict | None = None, upload: Upload | None = None) -> None:
        super().__init__(data)
        if upload and (sheets := sheets_of(upload)):
            choices = [("", "Detect automatically"), *((name, name) for name in sheets)]
            self.fields["sheet"] = forms.ChoiceField(required=False, choices=choices)
        elif upload and sheets is not None:
            del self.fields["sheet"]

    def options(self) -> ReadOptions:
        return ReadOptions.among(self.cleaned_data) if self.is_valid() else ReadOptions()

    @contextmanager
    def noting_problems(self) -> Iterator[None]:
        """Catch reading errors, and show an ambiguity at the form field that resolves it."""
        try:
            yield
        except NotReadYet as waiting:
            self.job = waiting.job
        except AmbiguityError as error:
            self.add_error(error.option or None, for_pages(str(error)))
            if error.option:
                self.fields[error.option].widget.attrs["autofocus"] = True
        except InputError as error:
            self.problem = for_pages(str(error))


class SetupForm(forms.Form):
    name = forms.CharField(label="Project name", max_length=MAX_NAME_LENGTH)
    target = forms.TypedChoiceField(
        label="What do you want to predict?", coerce=int, widget=forms.Select(REFRESH)
    )
    task = forms.ChoiceField(
        label="The target holds",
        widget=forms.Select(REFRESH),
        required=False,
        choices=[
            ("", "Detect automatically"),
            (Task.BINARY, "Two classes"),
            (Task.MULTICLASS, "Several classes"),
            (Task.NUMERIC, "Numbers"),
        ],
    )
    positive = forms.ChoiceField(
        label="Positive class",
        required=False,
        help_text="The model predicts this class's probability.",
    )
    baseline = forms.ChoiceField(
        label="The model starts with",
        widget=forms.Select(REFRESH),
        choices=[
            ("all", "Every usable column"),
            ("ticked", "The columns that I tick"),
            ("none", "Nothing: the team adds it all"),
        ],
    )

    def __init__(
        self,
        upload: Upload,
        reading: ReadingForm,
        data: QueryDict | None = None,
        *,
        answers: Mapping[str, Any],
    ) -> None:
        """Fields are named by column position, since a column's name can be any text."""
        name = PurePath(upload.name).stem.replace("_", " ").capitalize()
        super().__init__(data, initial={"name": name, **answers})
        self.options = reading.options()
        self.preview = preview_of(upload, self.options)
        for i, column in enumerate(self.preview.columns):
            if column.use == Use.TARGET:
                self.fields["target"].initial = i
            self.fields[f"kind_{i}"] = forms.ChoiceField(
                required=False,
                choices=KINDS,
                initial=column.kind,
                widget=forms.Select({"aria-label": f"Type of {column.name}", **REFRESH}),
            )
            self.fields[f"use_{i}"] = forms.ChoiceField(
                required=False,
                choices=USES,
                initial=Use.INPUT if column.use == Use.TARGET else column.use,
                widget=forms.Select({"aria-label": f"Role of {column.name}"}),
            )
            self.fields[f"baseline_{i}"] = forms.BooleanField(required=False)
        self._read_with_chosen_types(upload)
        names = [(i, column.name) for i, column in enumerate(self.preview.columns)]
        self.fields["target"].choices = [("", "Choose a column"), *names]  # type: ignore[attr-defined]
        targets = [column for column, *_, is_target in self.columns() if is_target]
        as_numbers = self["task"].value() == Task.NUMERIC
        self.classes = targets[0].classes if targets and not as_numbers else ()
        self.fields["positive"].choices = [(label, label) for label in reversed(self.classes)]  # type: ignore[attr-defined]

    def _read_with_chosen_types(self, upload: Upload) -> None:
        self.type_problem = ""
        self.types = {
            column.name: Kind(kind.value())
            for column, kind, *_ in self.columns()
            if kind.value() in set(Kind) - {column.kind}
        }
        try:
            if self.types:  # a large file's types are checked when it is imported
                typed = quick_preview(upload, self.options, tuple(self.types.items()))
                self.preview = typed or self.preview
        except InputError as error:
            self.type_problem = for_pages(str(error))

    def columns(
        self,
    ) -> list[tuple[Any, forms.BoundField, forms.BoundField, forms.BoundField, bool]]:
        """For each column: itself, its type, role and baseline fields, and if it is the target."""
        target = str(self["target"].value())
        return [
            (column, self[f"kind_{i}"], self[f"use_{i}"], self[f"baseline_{i}"], str(i) == target)
            for i, column in enumerate(self.preview.columns)
        ]

    def clean_name(self) -> str:
        name: str = self.cleaned_data["name"]
        try:
            free_slug(name)
        except InputError as error:
            raise forms.ValidationError(str(error)) from error
        return name

    def clean(self) -> None:
        if self.type_problem:
            self.add_error(None, "A column can't be read as the type that you chose.")
        for use in (Use.ID, Use.GROUP, Use.TIME):
            if len(names := self._columns_for(use)) > 1:
                self.add_error(None, f"Only one column can be the {use}: {', '.join(names)}.")

    def setup(self) -> Setup:
        data = self.cleaned_data
        return Setup(
            target=self.preview.columns[data["target"]].name,
            id="".join(self._columns_for(Use.ID)),
            group="".join(self._columns_for(Use.GROUP)),
            time="".join(self._columns_for(Use.TIME)),
            exclude=self._columns_for(Use.UNAVAILABLE),
            baseline={"all": None, "none": (), "ticked": self._ticked()}[data["baseline"]],
            task=Task(data["task"]) if data["task"] else None,
            positive=data["positive"] if self.classes else "",
            types=self.types,
            reading=self.options,
        )

    def _ticked(self) -> tuple[str, ...]:
        return tuple(
            c.name for c, *_, tick, is_target in self.columns() if tick.value() and not is_target
        )

    def _columns_for(self, use: Use) -> tuple[str, ...]:
        return tuple(
            column.name
            for i, column in enumerate(self.preview.columns)
            if self.cleaned_data.get(f"use_{i}") == use and i != self.cleaned_data.get("target")
        )

"""The forms that add rows and related tables."""

from pathlib import PurePath
from typing import TYPE_CHECKING, Any

from django import forms
from django.http import QueryDict

from flockstep.errors import InputError
from flockstep.related.links import MAX_NAME_LENGTH, Link, table_name
from flockstep.tables.schema import Kind, Use
from flockstep_platform.models import Project, Upload

if TYPE_CHECKING:
    from flockstep.tables.preview import Preview

HOLDS = [
    ("events", "Events with a time, such as purchases. A row sees only those before its cutoff"),
    ("lookup", "One row for each key, such as a catalogue of products"),
    ("undated", "Undated rows, such as a basket's items. All are known when a prediction is made"),
]


class LinkForm(forms.Form):
    name = forms.CharField(
        max_length=MAX_NAME_LENGTH,
        help_text="Features call it by this name. A table of the same name is replaced.",
    )
    holds = forms.ChoiceField(
        label="The file holds", choices=HOLDS, widget=forms.RadioSelect, required=False
    )
    key = forms.ChoiceField(label="Key of a row")
    event_key = forms.ChoiceField(label="Key in the file")
    cutoff = forms.ChoiceField(
        label="Cutoff of a row", help_text="When the row's prediction is made.", required=False
    )
    event_time = forms.ChoiceField(
        label="Time of an event", help_text="When the event became known.", required=False
    )
    exclude = forms.MultipleChoiceField(
        label="Exclude columns that are filled in only after a prediction is made",
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def __init__(
        self, project: Project, upload: Upload, events: "Preview", data: QueryDict | None
    ) -> None:
        from flockstep.tables.reading import match_columns

        ours = list(project.columns.filter(file="").exclude(use=Use.TARGET).defer("profile"))
        theirs = [column.name for column in events.columns]
        keys = [
            c.name for c in ours if c.kind in (Kind.NUMBER, Kind.CATEGORY, Kind.TEXT, Kind.DATE)
        ]
        cutoffs = [column.name for column in ours if column.kind == Kind.DATE]
        ids = [column.name for column in ours if column.use in (Use.ID, Use.GROUP)]
        shared = [name for name in (*ids, *keys) if name in theirs]
        shared.sort(key=lambda name: name in cutoffs)
        times = [column.name for column in events.columns if column.kind == Kind.DATE]
        excluded = [c for table in project.related_tables.all() for c in table.excluded]
        initial = {
            "name": PurePath(upload.name).stem.replace(":", " "),
            "exclude": list(match_columns(excluded, theirs).values()),
            "key": next(iter(shared or ids), ""),
            "event_key": next(iter(shared), ""),
            "cutoff": cutoffs[0] if len(cutoffs) == 1 else "",
            "event_time": next(iter(times), ""),
            "holds": "events" if cutoffs and times else "lookup",
        }
        if replaced := project.related_tables.filter(name=initial["name"]).first():
            link = Link(**replaced.link)
            holds = "events" if link.is_dated else "lookup" if link.lookup else "undated"
            initial |= replaced.link | {"holds": holds}
        super().__init__(data, initial=initial | upload.answers)
        choices = {"key": keys, "cutoff": cutoffs, "event_key": theirs, "event_time": theirs}
        for field, names in choices.items():
            self.fields[field].choices = [("", "Choose a column"), *((n, n) for n in names)]  # type: ignore[attr-defined]
        self.fields["exclude"].choices = [(name, name) for name in theirs]  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        """Return the options of `relate`.

        The date fields are ignored unless the file holds events.
        """
        answers = self.cleaned_data
        holds = answers.get("holds") or "events"
        if holds != "events":
            return answers | {"cutoff": "", "event_time": "", holds: True}
        for field in ("cutoff", "event_time"):
            if answers.get(field) == "":
                self.add_error(field, "Events need it. Choose a column of dates.")
        return answers

    def clean_name(self) -> str:
        try:
            return table_name(self.cleaned_data["name"])
        except InputError as error:
            raise forms.ValidationError(str(error)) from error

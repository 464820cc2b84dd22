from typing import Any

from django import forms
from django.conf import settings

from flockstep.tables.schema import Kind
from flockstep_crowd.models import Study
from flockstep_crowd.studies import lifecycle
from flockstep_crowd.studies.columns import default_columns, showable_columns
from flockstep_crowd.studies.endpoint import what_is_sent
from flockstep_platform.models import Project


class StudyForm(forms.ModelForm):  # type: ignore[type-arg]
    columns = forms.MultipleChoiceField(
        label="What people see of each item",
        widget=forms.CheckboxSelectMultiple(attrs={"class": "choices"}),
        help_text="The target, ids and columns that could give the answer away are never shown.",
    )

    class Meta:
        model = Study
        fields = lifecycle.SETTINGS
        widgets = {name: forms.Textarea({"rows": 3}) for name in ("instructions", "consent")}

    def __init__(self, data: Any, *, project: Project, instance: Study | None = None) -> None:
        initial = None if instance else {"columns": default_columns(project), "name": project.name}
        super().__init__(data, instance=instance, initial=initial, label_suffix="")
        columns = showable_columns(project)
        self.fields["columns"].choices = [(c.name, c.name) for c in columns]  # type: ignore[attr-defined]
        if not any(column.kind == Kind.IMAGE for column in columns):
            del self.fields["grid"]
        self.what_is_sent = what_is_sent()
        if self.what_is_sent:
            self.fields["endpoint_cap"].help_text = (
                f"At most, in all. Empty: the server's limit of {settings.ENDPOINT_CALLS:,}. "
                f"Made so far: {self.instance.endpoint_calls:,}."
            )
        else:
            for name in lifecycle.ENDPOINT_SETTINGS:
                del self.fields[name]

    def basics(self) -> list[forms.BoundField]:
        return self._group(lifecycle.BASIC_SETTINGS)

    def amounts(self) -> list[forms.BoundField]:
        return self._group(lifecycle.WORK_SETTINGS)

    def endpoint(self) -> list[forms.BoundField]:
        return self._group(lifecycle.ENDPOINT_SETTINGS)

    def panel(self) -> list[forms.BoundField]:
        return self._group(lifecycle.PANEL_SETTINGS)

    def _group(self, names: list[str]) -> list[forms.BoundField]:
        return [self[name] for name in names if name in self.fields]

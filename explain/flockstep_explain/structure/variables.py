"""The variables for components, clusters and groups: columns, and accepted features' values."""

from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np

from flockstep.model.design import Floats
from flockstep.stats.sampling import Rows
from flockstep.tables.schema import Kind, Use
from flockstep.vocabulary.notation import Notation
from flockstep_explain.vocabulary.loading import (
    load_vocabulary,
    notation_of,
    own_values,
    table_rows,
)
from flockstep_features.models import Feature
from flockstep_features.stored.values import load_accepted
from flockstep_platform.models import Column, Project
from flockstep_platform.projects.store import development_rows


@dataclass(frozen=True)
class Variable:
    """Numbers, or yes and no as 1 and 0. In a category of two `levels`, the second is 1."""

    key: str
    notation: Notation
    source: Column | Feature
    in_model: bool  # an accepted feature reads it
    levels: tuple[str, ...] = ()

    @property
    def is_column(self) -> bool:
        return isinstance(self.source, Column)

    @property
    def yes_no(self) -> bool:
        return not self.notation.quantity

    @property
    def name(self) -> str:
        return self.phrase(up=True) if self.yes_no else self.notation.name

    def phrase(self, *, up: bool) -> str:
        """Such as "high glucose", "not airborne" or "sex: male"."""
        name = self.notation.name
        if not self.yes_no:
            return f"{'high' if up else 'low'} {name}"
        value = self.notation.text(self.levels[up] if self.levels else up)
        if value.casefold() == ("yes" if up else "no"):
            return name if up else f"not {name}"
        return f"{name}: {value}"

    def mean_text(self, mean: float | None) -> str:
        if mean is None:
            return "unknown"
        if self.yes_no:
            return f"{mean:.0%}"
        return self.notation.amount(mean * self.notation.scale)

    def values(self, project: Project, rows: Rows) -> Floats:
        if isinstance(self.source, Column):
            stored = table_rows(project, [self.source], rows).iloc[:, 0]
        else:
            stored = own_values(project, self.source).iloc[rows, 0]
        if self.levels:
            stored = stored.map({level: i for i, level in enumerate(self.levels)})
        numbers: Floats = stored.to_numpy(float, na_value=np.nan)
        return np.where(np.isfinite(numbers), numbers, np.nan)


def variables_of(project: Project) -> list[Variable]:
    """Columns that vary, then the accepted features that are one new column of numbers."""
    accepted = load_accepted(project)[1]
    read = {name for feature in accepted for name in feature.inputs}
    variables = []
    for column in project.columns.filter(use=Use.INPUT).select_related("entry"):
        distinct = column.profile["distinct"]
        variable = Variable(f"c{column.pk}", notation_of(column), column, column.name in read)
        if column.kind in (Kind.NUMBER, Kind.BOOLEAN) and distinct > 1:
            variables.append(variable)
        elif column.kind == Kind.CATEGORY and distinct == 2:
            variables.append(
                replace(variable, levels=_levels(column, project.table_file, column.file))
            )
    coded = [feature for feature in accepted if feature.column_id is None]
    for feature, term in zip(coded, load_vocabulary(project, coded).terms, strict=True):
        notation = replace(term.notation, name=term.name)
        if not term.columns and len(term.notations) == 1 and (notation.quantity or notation.yes_no):
            variables.append(Variable(f"f{feature.pk}", notation, feature, in_model=False))
    return variables


@lru_cache(maxsize=1024)
def _levels(column: Column, *files: str) -> tuple[str, ...]:
    """`files` is only a cache key: it changes when the values do."""
    return tuple(sorted(development_rows(column.project, [column]).iloc[:, 0].dropna().unique()))

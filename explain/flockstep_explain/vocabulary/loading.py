"""Load a project's vocabulary, and format its development rows with it."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

import pandas as pd

from flockstep.stats.sampling import Rows, sample_rows
from flockstep.tables.schema import Kind
from flockstep.vocabulary import recognition
from flockstep.vocabulary.building import (
    SAMPLE_ROWS,
    Shape,
    one_hot_concepts,
    shape_of,
    term_of,
    told_apart,
)
from flockstep.vocabulary.notation import Notation, label_key
from flockstep.vocabulary.terms import Concept, Table, Term, Vocabulary
from flockstep_explain.vocabulary.models import Entry, Wording
from flockstep_features.models import Feature
from flockstep_features.stored.values import load_values
from flockstep_platform.models import Column, Project
from flockstep_platform.projects.store import load_column, load_problem

UNREAD = pd.DataFrame()


class Shown:
    """Features' values as pages show them. Methods take a feature's position in `features`.

    Every feature must have stored values.
    """

    def __init__(self, project: Project, features: Sequence[Feature]) -> None:
        self.project, self.features = project, features
        self.columns, self.wordings = columns_by_name(project), wordings_of(project, features)
        self.vocabulary = _vocabulary(project, features, self.columns, self.wordings)

    def texts(self, position: int, rows: Rows) -> list[str]:
        return self.vocabulary.terms[position].texts(*self._sources(position, rows))

    def axis(self, position: int, rows: Rows, part: int = 0) -> "pd.Series[Any]":
        """Numbers in real units, dates or text."""
        return self.vocabulary.terms[position].axis(*self._sources(position, rows), part)

    def stored(self, position: int, rows: Rows) -> list["pd.Series[Any]"]:
        """The unformatted values that are shown for the feature, one series for each notation."""
        return self.vocabulary.terms[position].stored(*self._sources(position, rows))

    def _sources(self, position: int, rows: Rows) -> tuple[Table, pd.DataFrame]:
        term = self.vocabulary.terms[position]
        table = _cells(
            self.project, [self.columns[n] for n in {*term.columns, *term.shown_by}], rows
        )
        if term.columns:
            return table, UNREAD
        return table, own_values(self.project, self.features[position]).iloc[rows]


def load_vocabulary(project: Project, features: Sequence[Feature]) -> Vocabulary:
    """A term for each of these features, which must have values, in their order."""
    return Shown(project, features).vocabulary


def _vocabulary(
    project: Project,
    features: Sequence[Feature],
    columns: dict[str, Column],
    wordings: dict[int, Wording],
) -> Vocabulary:
    terms = [_term(project, f, wordings[f.pk], columns) for f in features]
    code_names = {f.pk: f.name for f in features if f.column_id is None}
    named = defaultdict(list)
    for feature in features:
        named[wordings[feature.pk].concept].append(feature)
    concepts = spread_categories(project, named.pop("", []), columns)
    concepts += [Concept(name, tuple(f.pk for f in group)) for name, group in named.items()]
    target = notation_of(columns[project.target])
    classes = [target.labels.get(label_key(label), str(label)) for label in project.classes]
    return Vocabulary(told_apart(terms, code_names), tuple(concepts), target, tuple(classes))


def columns_by_name(project: Project) -> dict[str, Column]:
    return {c.name: c for c in project.columns.select_related("entry").defer("profile")}


def notation_of(column: Column) -> Notation:
    entry = entry_of(column)
    number = column.kind == Kind.NUMBER
    yes_no = column.kind == Kind.BOOLEAN or (
        number and not entry.unit and _is_flag(column, column.project.table_file, column.file)
    )
    return Notation(
        name=entry.label or column.name,
        unit=entry.unit,
        scale=entry.scale,
        labels=entry.value_labels,
        yes_no=yes_no,
        quantity=number and not yes_no,
    )


def entry_of(column: Column) -> Entry:
    """The column's entry in the data dictionary, which may be blank and unsaved."""
    if not hasattr(column, "entry"):
        column.entry = Entry(column_id=column.pk)
    return column.entry


@lru_cache(maxsize=8192)
def _is_flag(column: Column, *files: str) -> bool:
    """`files` is only a cache key: it changes when the values do."""
    rows = load_problem(column.project).rows
    values = load_column(column.project, column)
    return all(recognition.is_yes_no(values.iloc[some]) for some in (rows[:100], rows))


def wordings_of(project: Project, features: Sequence[Feature]) -> dict[int, Wording]:
    """Each feature's own wording, or its nearest earlier version's, or a blank one."""
    saved = Wording.objects.filter(feature__project=project).select_related("display")
    by_feature = {wording.feature_id: wording for wording in saved}
    earlier = dict(project.features.exclude(previous=None).values_list("pk", "previous_id"))

    blank = Wording()

    def nearest(pk: int) -> Wording:
        while pk not in by_feature and pk in earlier:
            pk = earlier[pk]
        return by_feature.get(pk, blank)

    return {feature.pk: nearest(feature.pk) for feature in features}


def own_values(project: Project, feature: Feature) -> pd.DataFrame:
    """What the model gets from a feature, out of fold, on every development row."""
    return _out_of_fold(project, feature, feature.values_key)


@lru_cache(maxsize=256)
def _out_of_fold(project: Project, feature: Feature, files: tuple[str, ...]) -> pd.DataFrame:
    return load_values(project, feature).out_of_fold(load_problem(project))


def table_rows(project: Project, columns: Sequence[Column], rows: Rows) -> pd.DataFrame:
    """Some development rows, without the cost of gathering all of them."""
    return pd.DataFrame(_cells(project, columns, rows), pd.RangeIndex(len(rows)), copy=False)


def _cells(project: Project, columns: Sequence[Column], rows: Rows) -> dict[str, "pd.Series[Any]"]:
    places = load_problem(project).rows[rows]
    return {
        c.name: pd.Series(load_column(project, c).array.take(places), copy=False) for c in columns
    }


def _term(project: Project, feature: Feature, wording: Wording, columns: dict[str, Column]) -> Term:
    inputs = [columns[name] for name in feature.inputs if name in columns]
    display = None
    if wording.display is not None and wording.display.is_readable:
        display = (wording.display.name, notation_of(columns[wording.display.name]))
    shape = None
    if feature.column_id is None:
        shape = _shape(project, feature, tuple(feature.values_files), tuple(inputs))
    notations = {column.name: notation_of(column) for column in inputs}
    return term_of(
        feature.pk,
        feature.name,
        notations,
        shape,
        label=wording.label,
        unit=wording.unit,
        display=display,
    )


@lru_cache(maxsize=2048)
def _shape(
    project: Project, feature: Feature, files: tuple[str, ...], inputs: tuple[Column, ...]
) -> Shape:
    rows = _sample(project)
    output = own_values(project, feature).iloc[rows].reset_index(drop=True)
    is_plain = inputs and all(column.kind not in (Kind.TEXT, Kind.IMAGE) for column in inputs)
    return shape_of(table_rows(project, inputs, rows) if is_plain else None, output)


def spread_categories(
    project: Project, features: Sequence[Feature], columns: dict[str, Column]
) -> list[Concept]:
    """The categories that arrived in the table as one-hot columns, among these features."""
    plain = {f.inputs[0]: f.pk for f in features if f.column_id is not None}
    notations = {columns[name]: notation_of(columns[name]) for name in plain}
    flags = [c for c, n in notations.items() if n.yes_no and not c.file]
    return one_hot_concepts(_blocks(project, project.table_file, tuple(flags)), plain)


@lru_cache(maxsize=64)
def _blocks(project: Project, file: str, flags: tuple[Column, ...]) -> dict[str, list[str]]:
    return recognition.one_hot_blocks(table_rows(project, flags, _sample(project)))


def _sample(project: Project) -> Rows:
    return sample_rows(len(load_problem(project).y), SAMPLE_ROWS)

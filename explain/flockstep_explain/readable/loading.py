"""Build a project's vocabulary, and show its development rows through it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pandas.api.types import is_numeric_dtype

from flockstep_explain.readable import recognition
from flockstep_explain.readable.models import Entry, Wording
from flockstep_explain.readable.notation import Notation, label_key
from flockstep_explain.readable.vocabulary import Concept, Term, Vocabulary
from flockstep_features.models import Feature
from flockstep_features.store import load_values
from flockstep_platform.models import Column, Project
from flockstep_platform.projects.store import load_column, load_problem
from flockstep_platform.tables.schema import Kind

Rows = NDArray[np.intp]

SAMPLE_ROWS = 3000


@dataclass(frozen=True)
class Shape:
    """What a feature's stored values show about it."""

    as_inputs: bool
    one_hot: bool
    outputs: tuple[Notation, ...]


def load_vocabulary(project: Project, features: Sequence[Feature]) -> Vocabulary:
    """A term for each of these features, which must have values, in their order."""
    columns = columns_by_name(project)
    wordings = wordings_of(project, features)
    terms = [_term(project, f, wordings[f.pk], columns) for f in features]
    uses = Counter(term.name for term in terms)
    terms = [
        replace(term, name=f"{term.name} ({feature.name})")
        if uses[term.name] > 1 and feature.column_id is None and term.name != feature.name
        else term
        for term, feature in zip(terms, features, strict=True)
    ]
    named = defaultdict(list)
    for feature in features:
        named[wordings[feature.pk].concept].append(feature)
    concepts = _spread_categories(project, named.pop("", []), columns)
    concepts += [Concept(name, tuple(f.pk for f in group)) for name, group in named.items()]
    target = notation_of(columns[project.target])
    classes = [target.labels.get(label_key(label), str(label)) for label in project.classes]
    return Vocabulary(tuple(terms), tuple(concepts), target, tuple(classes))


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
    """Its line in the dictionary, which may be blank and unsaved."""
    return column.entry if hasattr(column, "entry") else Entry(column_id=column.pk)


@lru_cache(maxsize=8192)
def _is_flag(column: Column, *files: str) -> bool:
    """`files` is here for the cache: it changes when the values do."""
    rows = load_problem(column.project).rows
    values = load_column(column.project, column)
    return all(recognition.is_yes_no(values.iloc[some]) for some in (rows[:100], rows))


def wordings_of(project: Project, features: Sequence[Feature]) -> dict[int, Wording]:
    """Each feature's own wording, or its nearest earlier version's, or a blank one."""
    saved = Wording.objects.filter(feature__project=project).select_related("display")
    by_feature = {wording.feature_id: wording for wording in saved}
    earlier = dict(project.features.exclude(previous=None).values_list("pk", "previous_id"))

    def nearest(pk: int) -> Wording:
        while pk not in by_feature and pk in earlier:
            pk = earlier[pk]
        return by_feature.get(pk) or Wording()

    return {feature.pk: nearest(feature.pk) for feature in features}


class Shown:
    """Features on some development rows, given by position, as people know them."""

    def __init__(
        self, project: Project, vocabulary: Vocabulary, features: Sequence[Feature], rows: Rows
    ) -> None:
        self.project, self.vocabulary, self.rows = project, vocabulary, np.asarray(rows, np.intp)
        self.features = {feature.pk: feature for feature in features}
        columns = columns_by_name(project)
        self.table = table_rows(project, [columns[name] for name in vocabulary.columns], self.rows)

    def texts(self, feature_id: int) -> list[str]:
        term = self.vocabulary.term(feature_id)
        return term.texts(self.table, self._output(term))

    def frame(self, feature_id: int) -> pd.DataFrame:
        """The stored values that the feature is shown by."""
        term = self.vocabulary.term(feature_id)
        return term.shown(self.table, self._output(term)).reset_index(drop=True)

    def axis(self, feature_id: int) -> "pd.Series[Any]":
        term = self.vocabulary.term(feature_id)
        return term.axis(self.table, self._output(term))

    def _output(self, term: Term) -> pd.DataFrame:
        if term.columns:
            return self.table
        return output_rows(self.project, self.features[term.feature], self.rows)


def output_rows(project: Project, feature: Feature, rows: Rows) -> pd.DataFrame:
    """A feature's out-of-fold values on some development rows."""
    return _out_of_fold(project, feature, feature.values_key).iloc[rows]


@lru_cache(maxsize=256)
def _out_of_fold(project: Project, feature: Feature, files: tuple[str, ...]) -> pd.DataFrame:
    return load_values(project, feature).out_of_fold(load_problem(project))


def table_rows(project: Project, columns: Sequence[Column], rows: Rows) -> pd.DataFrame:
    """Some development rows, without the cost of gathering all of them."""
    places = load_problem(project).rows[rows]
    values = {column.name: load_column(project, column).array.take(places) for column in columns}
    return pd.DataFrame(values, index=pd.RangeIndex(len(places)), copy=False)


def _term(project: Project, feature: Feature, wording: Wording, columns: dict[str, Column]) -> Term:
    inputs = [columns[name] for name in feature.inputs if name in columns]
    display = None
    if wording.display is not None and wording.display.is_readable:
        display = (wording.display.name, notation_of(columns[wording.display.name]))
    if feature.column_id is None:
        shape = _shape(project, feature, tuple(feature.values_files), tuple(inputs))
        if wording.unit or not shape.as_inputs:
            outputs = tuple(replace(output, unit=wording.unit) for output in shape.outputs)
            name = wording.label or feature.name
            return Term(feature.pk, name, outputs, one_hot=shape.one_hot, display=display)
    notations = tuple(map(notation_of, inputs))
    name = wording.label or (notations[0].name if len(inputs) == 1 else feature.name)
    return Term(feature.pk, name, notations, tuple(c.name for c in inputs), display=display)


@lru_cache(maxsize=2048)
def _shape(
    project: Project, feature: Feature, files: tuple[str, ...], inputs: tuple[Column, ...]
) -> Shape:
    rows = _sample(project)
    output = output_rows(project, feature, rows).reset_index(drop=True)
    as_inputs = (
        bool(inputs)
        and all(column.kind not in (Kind.TEXT, Kind.IMAGE) for column in inputs)
        and recognition.shows_as_inputs(table_rows(project, inputs, rows), output)
    )
    one_hot = recognition.is_one_hot(output)
    names = [str(name) for name in output.columns]
    names = recognition.without_stem(names) if one_hot else names
    flags = [recognition.is_yes_no(values) for _, values in output.items()]
    outputs = [
        Notation(name, yes_no=flag, quantity=is_numeric_dtype(dtype) and not flag)
        for name, flag, dtype in zip(names, flags, output.dtypes, strict=True)
    ]
    return Shape(as_inputs, one_hot, tuple(outputs))


def _spread_categories(
    project: Project, features: Sequence[Feature], columns: dict[str, Column]
) -> list[Concept]:
    plain = {f.inputs[0]: f.pk for f in features if f.column_id is not None}
    notations = {columns[name]: notation_of(columns[name]) for name in plain}
    flags = [c for c, n in notations.items() if n.yes_no and not n.labels and not c.file]
    return [
        Concept(stem, tuple(plain[n] for n in names), tuple(n[len(stem) + 1 :] for n in names))
        for stem, names in _blocks(project, project.table_file, tuple(flags)).items()
    ]


@lru_cache(maxsize=64)
def _blocks(project: Project, file: str, flags: tuple[Column, ...]) -> dict[str, list[str]]:
    return recognition.one_hot_blocks(table_rows(project, flags, _sample(project)))


def _sample(project: Project) -> Rows:
    return sample_rows(len(load_problem(project).y), SAMPLE_ROWS)


def sample_rows(n_rows: int, most: int) -> Rows:
    """The same random rows each time, ascending; all of them if there are few."""
    if n_rows <= most:
        return np.arange(n_rows)
    return np.sort(np.random.default_rng(0).choice(n_rows, most, replace=False))

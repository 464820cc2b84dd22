"""Build a release's manifest: what it needs of new rows, and what it was made from."""

import hashlib
import platform
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from importlib.metadata import version
from typing import Any

import pandas as pd

from flockstep.embedding import embedded_column, embedding_name
from flockstep.embedding_models import image_model_name
from flockstep.events import Aggregate
from flockstep.kit import VERSION
from flockstep.packages import imported_versions
from flockstep.release.manifest import Input, Manifest, Related, StandIn
from flockstep.releasing.fitting import Model
from flockstep.tables.numbers import MISSING
from flockstep.tables.problem import Problem
from flockstep.tables.schema import Format, Formats
from flockstep.vocabulary.terms import Vocabulary
from flockstep.zeros import zeros_matter

LIBRARIES = ("cloudpickle", "lightgbm", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy")
FOR_EMBEDDINGS = ("pillow", "sentence-transformers", "torch", "transformers")
FOR_QUESTIONS = ("protobuf", "sentencepiece")  # SigLIP's tokenizer
TYPES = {"i": "integer", "f": "number", "b": "boolean", "M": "date", "O": "text"}


@dataclass(frozen=True)
class About:
    """The project that a release comes from."""

    project: str
    number: int
    target: "pd.Series[Any]"  # for its name and its type
    classes: list[str]
    id_column: str
    time_column: str
    picture_columns: Sequence[str] = ()
    options: Mapping[str, Sequence[str]] = field(default_factory=dict)  # of choice questions
    formats: Formats = field(default_factory=dict)


def columns_read(model: Model, time_column: str, stand_ins: Sequence[StandIn] = ()) -> set[str]:
    read = {name for fitted in model.features for name in fitted.part.inputs}
    read |= set(filter(None, map(embedded_column, read)))
    read |= {output.name for stand_in in stand_ins for output in stand_in.reads}
    if any(fitted.part.looks_back for fitted in model.features):
        read.add(time_column)
    return read


def build_manifest(
    about: About,
    model: Model,
    table: pd.DataFrame,
    vocabulary: Vocabulary,
    stand_ins: Sequence[StandIn] = (),
    related: Sequence[Related] = (),
) -> Manifest:
    """`table` has `columns_read` and the keys and cutoffs of `related`, for `model.problem`."""
    embedded = {stand_in.reads[0].name for stand_in in stand_ins if stand_in.embedding}
    read = {name for fitted in model.features for name in fitted.part.inputs}.difference(table)
    for_features = [name for name in about.picture_columns if embedding_name(name) in read]
    embedded.update(for_features)
    libraries = (*LIBRARIES, *(FOR_EMBEDDINGS if embedded else ()))
    libraries += FOR_QUESTIONS if any(stand_in.question for stand_in in stand_ins) else ()
    terms = [  # new rows need not bring a column that is only there to be shown
        replace(term, display=None) if term.display and term.display[0] not in table else term
        for term in vocabulary.terms
    ]
    pictures = embedded.intersection(about.picture_columns)
    aggregates = {column.name for one in related for column in one.aggregates}
    inputs = [
        replace(
            describe_input(table[name], is_picture=name in pictures),
            options=list(about.options.get(name, ())),
            format=about.formats.get(name, Format()),
        )
        for name in table.columns
        if name not in aggregates
    ]
    looked_back = {name for f in model.features if f.part.looks_back for name in f.part.inputs}
    manifest = Manifest(
        project=about.project,
        number=about.number,
        target=str(about.target.name),
        classes=about.classes,
        class_values=_class_values(about.classes, about.target.dtype.kind),
        base=model.final.base.tolist(),
        inputs=inputs,
        features=[fitted.part for fitted in model.features],
        stand_ins=list(stand_ins),
        related=list(related),
        id_column=about.id_column,
        picture_column=next(iter(about.picture_columns), ""),
        embeddings=dict.fromkeys(for_features, image_model_name()),
        time_column=about.time_column,
        keeps_earlier_rows=bool(looked_back) and looked_back <= set(table),  # but no embeddings
        missing_words=list(MISSING),
        versions={"flockstep": VERSION, "python": platform.python_version()}
        | {name: version(name).partition("+")[0] for name in libraries}
        | imported_versions(fitted.frozen.source for fitted in model.features if fitted.frozen),
        data_hash=data_hash(table, model.problem),
        wording={
            "vocabulary": replace(vocabulary, terms=tuple(terms)).to_json(),
            "outputs": [fitted.shown for fitted in model.features],
        },
    )
    return replace(manifest, format=_oldest_format(manifest))


def _oldest_format(manifest: Manifest) -> int:
    """A kit that reads only format 1 ignores these fields, and would predict something else."""
    inputs = [*manifest.inputs, *(column for table in manifest.related for column in table.inputs)]
    read_anew = any(c.options or c.format.last_year != Format.last_year for c in inputs)
    return 2 if read_anew or manifest.keeps_earlier_rows else 1


def describe_related(
    name: str,
    link: Mapping[str, Any],
    *,
    events: pd.DataFrame,
    keys: "pd.Series[Any]",
    aggregates: pd.DataFrame,
    formats: Formats,
) -> Related:
    """`keys` are those of the project's rows, and `aggregates` the ones that features read."""
    read = [link["event_key"], link["event_time"]]
    for aggregate in filter(None, map(Aggregate.parse, aggregates.columns)):
        read += [aggregate.column, aggregate.where[0] if aggregate.where else ""]
    return Related(
        name,
        dict(link),
        inputs=[
            replace(describe_input(events[column]), format=formats.get(column, Format()))
            for column in dict.fromkeys(read)
            if column
        ],
        aggregates=[describe_input(values) for _, values in aggregates.items()],
        zeros_matter=zeros_matter(keys),
    )


def describe_input(values: "pd.Series[Any]", *, is_picture: bool = False) -> Input:
    kind = "picture" if is_picture else TYPES[values.dtype.kind]
    codes = values[values.str.isdecimal()].unique() if kind == "text" else []
    padded = any(len(code) > 1 and code.startswith("0") for code in codes)
    lengths = {len(code) for code in codes}
    digits = lengths.pop() if padded and len(lengths) == 1 else 0
    return Input(str(values.name), kind, values.dtype == "boolean", padded, digits)


def data_hash(table: pd.DataFrame, problem: Problem) -> str:
    """A hash of the rows and labels that a release is trained on."""
    digest = hashlib.sha256(repr(list(table.columns)).encode())
    digest.update(pd.util.hash_pandas_object(table).to_numpy().astype("<u8").tobytes())
    digest.update(problem.y.astype("<f8").tobytes())
    return digest.hexdigest()


def _class_values(classes: list[str], kind: str) -> list[Any]:
    if kind == "b":
        return [label.lower() == "true" for label in classes]
    if kind in "if":
        return list(pd.to_numeric(pd.Series(classes, dtype=object)).tolist())
    return list(classes)

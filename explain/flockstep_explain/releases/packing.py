"""Write a release's folder, as a ZIP."""

import io
import json
import platform
import zipfile
from collections.abc import Sequence
from dataclasses import asdict, replace
from importlib.metadata import version
from importlib.resources import files
from typing import Any

import pandas as pd
from django.template.loader import render_to_string

from flockstep.events import Aggregate
from flockstep.release.folder import MANIFEST, MODEL, SOURCE, STATE
from flockstep.release.manifest import Manifest, Related, StandIn
from flockstep.tables.numbers import MISSING
from flockstep.tables.schema import Kind, Use
from flockstep.zeros import zeros_matter
from flockstep_explain.releases.fitting import Model, data_hash, describe_input
from flockstep_explain.releases.models import REPORT, Release
from flockstep_explain.vocabulary.terms import Vocabulary
from flockstep_features.related_tables.aggregates import load_events
from flockstep_features.submitting.kit_wheel import WHEEL_NAME, build_wheel
from flockstep_platform.models import Project, RelatedTable
from flockstep_platform.projects.store import development_rows, load_table

LIBRARIES = ("cloudpickle", "lightgbm", "numpy", "pandas", "pyarrow", "scikit-learn", "scipy")
FOR_EMBEDDINGS = ("pillow", "sentence-transformers", "torch", "transformers")


def build_manifest(
    project: Project,
    number: int,
    model: Model,
    stand_ins: Sequence[StandIn],
    vocabulary: Vocabulary,
) -> Manifest:
    parts = [fitted.part for fitted in model.features]
    read = {name for part in parts for name in part.inputs}
    read |= {output.name for stand_in in stand_ins for output in stand_in.reads}
    if any(part.looks_back for part in parts):
        read.add(project.time_column)
    tables = list(
        project.related_tables.filter(
            pk__in=project.columns.filter(name__in=read).values("related")
        )
    )
    read |= {related.link[part] for related in tables for part in ("key", "cutoff")}
    columns = [column for column in project.columns.defer("profile") if column.name in read]
    table = development_rows(project, columns)
    embedded = {stand_in.reads[0].name for stand_in in stand_ins if stand_in.embedding}
    libraries = (*LIBRARIES, *(FOR_EMBEDDINGS if embedded else ()))
    terms = [  # new rows need not bring a column that is only there to be shown
        replace(term, display=None) if term.display and term.display[0] not in read else term
        for term in vocabulary.terms
    ]
    ids = project.columns.filter(use=Use.ID).values_list("name", flat=True)
    pictures = project.columns.filter(kind=Kind.IMAGE).values_list("name", flat=True)
    return Manifest(
        project=project.name,
        number=number,
        target=project.target,
        classes=project.classes,
        class_values=_class_values(project),
        base=model.final.base.tolist(),
        inputs=[
            describe_input(table[c.name], is_picture=c.kind == Kind.IMAGE and c.name in embedded)
            for c in columns
            if c.related_id is None
        ],
        features=parts,
        stand_ins=list(stand_ins),
        related=[
            _related(related, table[[c.name for c in columns if c.related_id == related.pk]])
            for related in tables
        ],
        id_column=ids.first() or "",
        picture_column=pictures.first() or "",
        time_column=project.time_column,
        missing_words=list(MISSING),
        versions={"flockstep": version("flockstep"), "python": platform.python_version()}
        | {name: version(name).partition("+")[0] for name in libraries},
        data_hash=data_hash(table, model.reference.problem),
        wording={
            "vocabulary": replace(vocabulary, terms=tuple(terms)).to_json(),
            "outputs": [fitted.shown for fitted in model.features],
        },
    )


def pack(release: Release, manifest: Manifest, model: Model) -> bytes:
    pins = [f"{n}=={v}" for n, v in manifest.versions.items() if n not in ("flockstep", "python")]
    static = files("flockstep_templates") / "static" / "flockstep"
    context = {"project": release.project, "release": release, "found": release.findings}
    style = (static / "flockstep.css").read_text("utf-8")
    contents: dict[str, str | bytes] = {
        MANIFEST: json.dumps(asdict(manifest), ensure_ascii=False, indent=1),
        MODEL: model.final.text,
        REPORT: render_to_string("releases/report.html", context | {"style": style}),
        "README.txt": render_to_string("releases/readme.txt", context | {"wheel": WHEEL_NAME}),
        "requirements.txt": "\n".join([*pins, ""]),
        WHEEL_NAME: build_wheel(),
    }
    for fitted in model.features:
        if fitted.frozen:
            contents[SOURCE.format(fitted.part.file)] = fitted.frozen.source
            contents[STATE.format(fitted.part.file)] = fitted.frozen.state
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in contents.items():
            entry = zipfile.ZipInfo(
                f"{release.folder_name}/{name}", release.created_at.timetuple()[:6]
            )
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return packed.getvalue()


def _related(table: RelatedTable, aggregates: pd.DataFrame) -> Related:
    read = [table.link["event_key"], table.link["event_time"]]
    for aggregate in filter(None, map(Aggregate.parse, aggregates.columns)):
        read += [aggregate.column, aggregate.where[0] if aggregate.where else ""]
    events = load_events(table)
    return Related(
        table.name,
        table.link,
        inputs=[describe_input(events[name]) for name in dict.fromkeys(read) if name],
        aggregates=[describe_input(values) for _, values in aggregates.items()],
        zeros_matter=zeros_matter(load_table(table.project)[table.link["key"]]),
    )


def _class_values(project: Project) -> list[Any]:
    kind = development_rows(project, project.columns.filter(use=Use.TARGET)).dtypes.iloc[0].kind
    if kind == "b":
        return [label.lower() == "true" for label in project.classes]
    if kind in "if":
        numbers = pd.to_numeric(pd.Series(project.classes, dtype=object))
        return list(numbers.tolist())
    return list(project.classes)

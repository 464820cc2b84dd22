"""A stored project's release as a ZIP: the library's files, with a report."""

from collections.abc import Sequence
from importlib.resources import files

import pandas as pd
from django.template.loader import render_to_string

from flockstep.kit import WHEEL_NAME
from flockstep.release.manifest import Manifest, StandIn
from flockstep.releasing.describing import About, build_manifest, columns_read, describe_related
from flockstep.releasing.fitting import Model
from flockstep.releasing.packing import release_files, zipped
from flockstep.tables.schema import Kind, Use
from flockstep.vocabulary.terms import Vocabulary
from flockstep_explain.releases.models import REPORT, Fit
from flockstep_features.related_tables.aggregates import load_events, opened
from flockstep_features.stored.crowd_columns import CrowdColumn
from flockstep_platform.models import Project
from flockstep_platform.projects.store import column_formats, load_column, load_table


def manifest_of(
    project: Project,
    number: int,
    model: Model,
    stand_ins: Sequence[StandIn],
    vocabulary: Vocabulary,
    crowd: Sequence[CrowdColumn],
) -> tuple[Manifest, pd.DataFrame]:
    """With the columns that it needs, in the rows that the model was fitted on."""
    read = columns_read(model, project.time_column, stand_ins)
    tables = list(
        project.related_tables.filter(
            pk__in=project.columns.filter(name__in=read).values("related")
        )
    )
    read |= {related.link[part] for related in tables for part in ("key", "cutoff")}
    columns = [column for column in project.columns.defer("profile") if column.name in read]
    table = pd.DataFrame(
        {
            column.name: load_column(project, column).array.take(model.problem.rows)
            for column in columns
        }
    )
    related = [
        describe_related(
            one.name,
            one.link,
            events=load_events(one),
            keys=load_table(project)[one.link["key"]],
            aggregates=table[[c.name for c in columns if c.related_id == one.pk]],
            formats=opened(one).formats,
        )
        for one in tables
    ]
    names = project.columns.values_list("name", flat=True)
    about = About(
        project=project.name,
        number=number,
        target=load_table(project)[project.target],
        classes=project.classes,
        id_column=names.filter(use=Use.ID).first() or "",
        time_column=project.time_column,
        picture_columns=list(names.filter(kind=Kind.IMAGE)),
        formats=column_formats(project),
        options={column.name: column.options for column in crowd},
    )
    return build_manifest(about, model, table, vocabulary, stand_ins, related), table


def pack(fit: Fit, manifest: Manifest, model: Model, inputs: pd.DataFrame) -> bytes:
    release = fit.release
    static = files("flockstep_templates") / "static" / "flockstep"
    of_this_fit = {"training_rows": len(model.problem.y), "rounds": model.final.rounds}
    context = {
        "project": release.project,
        "release": release,
        "found": release.findings | of_this_fit,
        "knows_holdout": fit.knows_holdout,
    }
    summary = manifest.wording["summary"]
    style = (static / "flockstep.css").read_text("utf-8")
    contents = release_files(manifest, model, inputs) | {
        REPORT: render_to_string("releases/report.html", context | {"style": style}),
        "README.txt": render_to_string(
            "releases/readme.txt",
            context | {"wheel": WHEEL_NAME, "summary": summary},
        ),
    }
    return zipped(fit.folder_name, contents, release.created_at)

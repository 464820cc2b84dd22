"""Downloads: releases, reports, predictions and exports. Pages and the API send the same ones."""

from typing import TYPE_CHECKING

from django.core.files.storage import default_storage
from django.http import FileResponse, Http404, HttpResponse, HttpResponseBase
from django.utils.http import content_disposition_header

from flockstep.tables.schema import Use
from flockstep_explain.leaderboard.report import report_entry
from flockstep_explain.leaderboard.standings import load_standings
from flockstep_explain.releases.models import REPORT, Batch, Fit, Release
from flockstep_features.api.data import PARQUET
from flockstep_platform.models import Project
from flockstep_platform.storage.files import load_in_parts
from flockstep_platform.web.downloads import csv_response

if TYPE_CHECKING:
    import pandas as pd


def folder_response(fit: Fit) -> FileResponse:
    file = default_storage.open(fit.file)
    return FileResponse(file, as_attachment=True, filename=f"{fit.folder_name}.zip")


def report_response(release: Release) -> HttpResponse:
    response = HttpResponse((release.open_folder() / REPORT).read_bytes())
    name = f"{release.folder_name}.html"
    response["Content-Disposition"] = content_disposition_header(False, name) or ""
    return response


def predictions_response(batch: Batch, suffix: str) -> HttpResponseBase:
    if not batch.predictions_file:
        raise Http404
    name = f"{batch.release.folder_name}-predictions.{suffix}"
    if suffix == "csv":
        parts = load_in_parts(batch.predictions_file)
        return csv_response(name, next(parts), parts)
    if suffix != "parquet":
        raise Http404
    file = default_storage.open(batch.predictions_file)
    return FileResponse(file, as_attachment=True, filename=name, content_type=PARQUET)


def export_response(project: Project, what: str, suffix: str) -> HttpResponseBase:
    tables = {"features": feature_matrix, "leaderboard": leaderboard_table}
    if what not in tables:
        raise Http404
    return _table_response(tables[what](project), f"{project.slug}-{what}", suffix)


def feature_matrix(project: Project) -> "pd.DataFrame":
    """The accepted set on the development rows, with each row's number, id, fold and target.

    A feature that reads labels is given out of fold, so no value has seen its own row's label.
    """
    import pandas as pd

    from flockstep_features.stored.values import load_accepted, load_values
    from flockstep_platform.projects.store import development_rows, load_problem, load_splits

    problem, (_, features) = load_problem(project), load_accepted(project)
    ids, target = (
        development_rows(project, project.columns.filter(use=use)) for use in (Use.ID, Use.TARGET)
    )
    columns = dict(ids.items())

    def add(name: str, values: object) -> None:
        while name in columns or name in target:
            name += "_"
        columns[name] = pd.Series(values)

    for feature in features:
        values = load_values(project, feature).out_of_fold(problem)
        for name, column in values.items():
            add(feature.name if values.shape[1] == 1 else f"{feature.name}: {name}", column)
    add("row", problem.rows + 1)
    add("fold", load_splits(project)["part"].to_numpy()[problem.rows] + 1)
    return pd.DataFrame(columns | dict(target.items()))


def leaderboard_table(project: Project) -> "pd.DataFrame":
    import pandas as pd

    rows = [report_entry(entry) for entry in load_standings(project).select()]
    for row in rows:
        row |= {name: ", ".join(row[name]) for name in ("flags", "twins")}
    return pd.DataFrame(rows)


def _table_response(table: "pd.DataFrame", name: str, suffix: str) -> HttpResponseBase:
    if suffix == "csv":
        return csv_response(f"{name}.csv", table)
    if suffix != "parquet":
        raise Http404
    response = HttpResponse(table.to_parquet(index=False), content_type=PARQUET)
    response["Content-Disposition"] = content_disposition_header(True, f"{name}.parquet") or ""
    return response

"""The pages on predictions: many rows, one row, and their quality."""

from dataclasses import replace
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from flockstep.errors import InputError
from flockstep.tables.schema import Task
from flockstep_explain.vocabulary.loading import notation_of
from flockstep_explain.workbench.analysis.conditions import TESTS
from flockstep_explain.workbench.bench import Bench
from flockstep_explain.workbench.figures.examples import comparison_bars, prediction_plot, waterfall
from flockstep_explain.workbench.figures.quality import class_figures, residual_figures
from flockstep_explain.workbench.pages.opening import bench_page, render_bench
from flockstep_explain.workbench.parameters import (
    OutputParameters,
    SelectionParameters,
    ThresholdParameters,
    read,
)
from flockstep_explain.workbench.reports.examples import Confusion, examples, selection_table
from flockstep_explain.workbench.reports.explanation import explain_row, what_if
from flockstep_explain.workbench.reports.quality import quality
from flockstep_explain.workbench.scouting import is_by_columns, search_within
from flockstep_explain.workbench.selection import (
    Selection,
    add_condition,
    filterable,
    model_notations,
    select,
)
from flockstep_platform.access import member
from flockstep_platform.web.downloads import csv_response

LEVER = "set."
SHORTCUTS = {
    Task.NUMERIC: {"Over-estimates": ["error:gt:0"], "Under-estimates": ["error:lt:0"]},
    Task.MULTICLASS: {"Wrong": ["error:eq:1"], "Right": ["error:eq:0"]},
    Task.BINARY: {
        "Wrong": ["error:eq:1"],
        "False negatives": ["truth:eq:1", "predicted:eq:0"],
        "False positives": ["truth:eq:0", "predicted:eq:1"],
    },
}


@require_GET
@bench_page("examples")
def many(request: HttpRequest, bench: Bench) -> HttpResponse:
    """`?column=&test=&value=` comes from the filter form, and adds a condition."""
    selection = Selection(**read(SelectionParameters, request.GET))
    typed = {key: request.GET.get(key, "").strip() for key in ("column", "test", "value")}
    if typed["column"]:
        try:
            extended = add_condition(bench, selection, **typed)
            return redirect(f"{reverse('examples', args=[bench.project.slug])}?{extended.query}")
        except InputError as error:
            messages.error(request, str(error))
    report = examples(bench, selection)
    fields = model_notations(bench, selection.output)
    context = {
        "report": report,
        "selection": selection,
        "clauses": select(bench, selection).clauses,
        "can_scout": is_by_columns(bench, selection),
        "typed": typed,
        "tests": TESTS,
        "model_fields": {key: notation.name for key, notation in fields.items()},
        "columns": {key: notation_of(column).title for key, column in filterable(bench).items()},
        "shortcuts": {
            name: replace(selection, where=where, lasso="")
            for name, where in SHORTCUTS[bench.task].items()
        },
        "slices": [(found, Selection(found.where)) for found in report.weak_slices],
        "confusion": report.confusion and _confusion_rows(report.confusion),
        "plot": prediction_plot(bench, report, selection),
        "comparison": comparison_bars(bench, report),
    }
    return render_bench(request, bench, "examples", context)


@require_GET
@bench_page("examples")
def download(request: HttpRequest, bench: Bench) -> HttpResponseBase:
    return selection_csv(request, bench)


@require_POST
@bench_page("examples")
def scout(request: HttpRequest, bench: Bench) -> HttpResponse:
    selection = Selection(**read(SelectionParameters, request.GET))
    search_within(bench=bench, selection=selection, user=member(request.user))
    return redirect("suggestions", bench.project.slug)


def selection_csv(request: HttpRequest, bench: Bench) -> HttpResponseBase:
    selection = Selection(**read(SelectionParameters, request.GET))
    return csv_response(f"{bench.project.slug}-selection.csv", selection_table(bench, selection))


@require_GET
@bench_page("examples")
def one(request: HttpRequest, bench: Bench, number: int) -> HttpResponse:
    report = explain_row(bench, number, **read(OutputParameters, request.GET))
    changes = {
        key.removeprefix(LEVER): value
        for key in request.GET
        if key.startswith(LEVER) and (value := request.GET.get(key, "").strip())
    }
    context: dict[str, Any] = {
        "report": report,
        "waterfall": waterfall(bench, report),
        "levers": [(lever, changes.get(lever.key, "")) for lever in report.levers],
    }
    try:
        context["what_if"] = what_if(bench, number, changes, report.output) if changes else None
    except InputError as error:
        context["problem"] = error
    return render_bench(request, bench, "example", context)


@require_GET
@bench_page("quality")
def model_quality(request: HttpRequest, bench: Bench) -> HttpResponse:
    report = quality(bench, **read(ThresholdParameters, request.GET))
    context: dict[str, Any] = {"report": report}
    if report.classes:
        output = report.classes.output if bench.task is Task.MULTICLASS else None
        context["figures"] = class_figures(bench, report.classes)
        context["cells"] = [(c, Selection(c.where, output=output)) for c in report.classes.cells]
    if report.residuals:
        context["figures"] = residual_figures(bench, report.residuals)
    return render_bench(request, bench, "quality", context)


def _confusion_rows(confusion: Confusion) -> list[tuple[str, list[dict[str, Any]]]]:
    return [
        (
            label,
            [
                {
                    "rows": rows,
                    "share": rows / max(sum(counts), 1),
                    "is_wrong": truth != predicted,
                    "name": f"{label}, predicted as {other}",
                    "selection": Selection([f"truth:eq:{truth}", f"predicted:eq:{predicted}"]),
                }
                for predicted, other, rows in zip(
                    confusion.classes, confusion.labels, counts, strict=True
                )
            ],
        )
        for truth, label, counts in zip(
            confusion.classes, confusion.labels, confusion.counts, strict=True
        )
    ]

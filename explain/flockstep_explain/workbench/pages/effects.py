"""The pages on features' effects."""

from urllib.parse import urlencode

import numpy as np
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from flockstep.tables.schema import Task
from flockstep_explain.workbench.bench import Bench
from flockstep_explain.workbench.expectations import expectations_of
from flockstep_explain.workbench.figures.dependence import contribution_dots, curves, pair_map
from flockstep_explain.workbench.figures.effects import beeswarm, interaction_bars
from flockstep_explain.workbench.pages.opening import bench_page, render_bench
from flockstep_explain.workbench.parameters import (
    ExpectationSerializer,
    OutputParameters,
    PairParameters,
    PartParameters,
    read,
)
from flockstep_explain.workbench.reports.dependence import (
    dependence,
    likeliest_partner,
    pair_dependence,
)
from flockstep_explain.workbench.reports.effects import effects_overview
from flockstep_explain.workbench.reversing import reversed_source
from flockstep_explain.workbench.services import may_expect, set_expectation
from flockstep_features.pages.editor import editor
from flockstep_platform.access import member


@require_GET
@bench_page("effects")
def overview(request: HttpRequest, bench: Bench) -> HttpResponse:
    """`?feature=` comes from the form that opens any feature."""
    given = read(OutputParameters, request.GET)
    if (wanted := request.GET.get("feature", "")).isdecimal():
        return _open_effect(bench, wanted, **given)
    report = effects_overview(bench, **given)
    context = {
        "report": report,
        "black_boxes": [feature for feature in bench.features if not feature.readable],
        "suspects": [feature for feature in bench.features if feature.leak_concern],
        "beeswarm": beeswarm(bench, report),
        "interactions": interaction_bars(bench, report),
    }
    return render_bench(request, bench, "effects", context)


@require_GET
@bench_page("effects")
def effect(request: HttpRequest, bench: Bench, feature_id: int) -> HttpResponse:
    report = dependence(bench, feature_id, **read(PartParameters, request.GET))
    feature, centred = bench.features[bench.position_of(feature_id)], "centred" in request.GET
    context = {
        "report": report,
        "feature": feature,
        "centred": centred,
        "yes": next((point.label for point in report.points if point.place == 1), "yes"),
        "may_expect": may_expect(member(request.user), feature),
        "curves": curves(bench, report, centred=centred),
        "dots": contribution_dots(bench, report),
    }
    together = bench.moving_together(bench.position_of(feature_id))
    context["partners"] = [term for term in bench.vocabulary.terms if term.feature not in together]
    other = read(PairParameters, request.GET).get("other") or likeliest_partner(bench, feature_id)
    if other is not None:
        pair = pair_dependence(bench, feature_id, other, report.part, report.output)
        context |= {"pair": pair, "pair_map": pair_map(bench, pair)}
    context["column"] = next((bench.columns[name] for name in feature.inputs), None)
    return render_bench(request, bench, "effect", context)


@require_POST
@bench_page("effects")
def expect(request: HttpRequest, bench: Bench, feature_id: int) -> HttpResponse:
    feature = bench.features[bench.position_of(feature_id)]
    given = read(ExpectationSerializer, request.POST)
    bench.checked_output(given["output"])
    set_expectation(feature=feature, user=member(request.user), **given)
    return _open_effect(bench, feature_id, part=0, output=given["output"])


@bench_page("effects")
def reverse_scale(request: HttpRequest, bench: Bench, feature_id: int) -> HttpResponse:
    """Open the editor with a draft that reverses the feature's scale."""
    position = bench.position_of(feature_id)
    feature, term = bench.features[position], bench.vocabulary.terms[position]
    values = bench.stored(position, np.arange(len(bench.problem.y)))[0]
    trends = expectations_of([feature], bench.task).get(feature_id, {})
    trend = "" if bench.task is Task.MULTICLASS else trends.get(0, "")
    draft = reversed_source(feature, term, values, trend)
    if request.method == "GET":
        steps = (
            f"This is “{feature}” with its scale reversed. Submit it. If it is declined as a "
            "twin, a reviewer can accept it in place of the original."
        )
        messages.info(request, steps)
    return editor(request, bench.project.slug, draft=draft)


def _open_effect(bench: Bench, feature_id: int | str, **query: int) -> HttpResponse:
    path = reverse("effect", args=[bench.project.slug, feature_id])
    return redirect(f"{path}?{urlencode(query)}".removesuffix("?"))

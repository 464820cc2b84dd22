"""The pages on how features act."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_GET, require_POST
from pandas.api.types import is_bool_dtype, is_numeric_dtype

from flockstep_explain.readable.loading import own_values
from flockstep_explain.workbench.bench import Bench
from flockstep_explain.workbench.expectations import expectations_of, reversed_source
from flockstep_explain.workbench.figures.dependence import contribution_dots, curves, pair_map
from flockstep_explain.workbench.figures.effects import beeswarm, interaction_bars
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
from flockstep_explain.workbench.services import may_expect, set_expectation
from flockstep_explain.workbench.views.opening import bench_page, render_bench
from flockstep_features.pages.editor import editor
from flockstep_platform.access import member


@require_GET
@bench_page("effects")
def overview(request: HttpRequest, bench: Bench) -> HttpResponse:
    """`?feature=` comes from the form that opens any feature."""
    if (wanted := request.GET.get("feature", "")).isdecimal():
        return redirect("effect", bench.project.slug, wanted)
    report = effects_overview(bench, **read(OutputParameters, request.GET))
    context = {
        "report": report,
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
        "may_expect": may_expect(member(request.user), feature),
        "curves": curves(bench, report, centred=centred),
        "dots": contribution_dots(bench, report),
    }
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
    return redirect("effect", bench.project.slug, feature_id)


@bench_page("effects")
def reverse_scale(request: HttpRequest, bench: Bench, feature_id: int) -> HttpResponse:
    """The editor, with the feature turned around if it is one column of numbers or booleans."""
    position = bench.position_of(feature_id)
    feature = bench.features[position]
    frame = own_values(bench.project, feature)
    values = frame.iloc[:, 0]
    if frame.shape[1] > 1 or not is_numeric_dtype(values):
        return editor(request, bench.project.slug)
    ends = None if is_bool_dtype(values) else float(values.min()) + float(values.max())
    expected = expectations_of([feature], bench.task).get(feature_id)
    draft = reversed_source(feature, ends=ends, trend=expected.trend if expected else "")
    if request.method == "GET":
        steps = (
            f"This is “{feature}” with its scale reversed. Submit it. If it is declined as a "
            "twin, a reviewer can accept it in place of the original."
        )
        messages.info(request, steps)
    return editor(request, bench.project.slug, draft=draft)

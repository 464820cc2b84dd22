"""Each view's report, as JSON."""

from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiResponse, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework_dataclasses.serializers import DataclassSerializer

from flockstep.predicting.shap_values import ShapValues, shap_values
from flockstep_explain.workbench.bench import Bench
from flockstep_explain.workbench.pages.examples import selection_csv
from flockstep_explain.workbench.pages.opening import View, bench_endpoint
from flockstep_explain.workbench.parameters import (
    ExpectationSerializer,
    OutputParameters,
    PartParameters,
    SelectionParameters,
    ThresholdParameters,
    WhatIfSerializer,
    read,
)
from flockstep_explain.workbench.reports import dependence, effects, examples, explanation, quality
from flockstep_explain.workbench.scouting import search_within
from flockstep_explain.workbench.selection import Selection
from flockstep_explain.workbench.services import set_expectation
from flockstep_platform.access import member
from flockstep_platform.api.serializers import JobSerializer, validated

PREPARING = OpenApiResponse(JobSerializer, "The model is being prepared. Ask again after this job.")


def endpoint(
    name: str, report: type | None, method: str = "GET", **schema: Any
) -> Callable[[View], View]:
    """Declare a workbench endpoint. `report` is the dataclass of its response, or None for CSV."""
    answer: dict[Any, Any] = {(200, "text/csv"): OpenApiTypes.STR}
    if report is not None:
        answer = {200: DataclassSerializer(dataclass=report)}
    documented = extend_schema(
        f"workbench_{name}", tags=["workbench"], responses=answer | {202: PREPARING}, **schema
    )
    return lambda view: documented(api_view([method])(bench_endpoint(view)))


@endpoint("effects", effects.EffectsOverview, parameters=[OutputParameters])
def overview(request: Request, bench: Bench) -> Response:
    """The leading features' contributions and directions, and the strongest interactions."""
    return Response(asdict(effects.effects_overview(bench, **read(OutputParameters, request.GET))))


@endpoint("dependence", dependence.Dependence, parameters=[PartParameters])
def effect(request: Request, bench: Bench, feature_id: int) -> Response:
    """An accepted feature's partial dependence, ICE curves and SHAP values."""
    given = read(PartParameters, request.GET)
    return Response(asdict(dependence.dependence(bench, feature_id, **given)))


@endpoint("pair_dependence", dependence.PairDependence, parameters=[PartParameters])
def pair(request: Request, bench: Bench, feature_id: int, other_id: int) -> Response:
    """The partial dependence on two accepted features."""
    given = read(PartParameters, request.GET)
    return Response(asdict(dependence.pair_dependence(bench, feature_id, other_id, **given)))


@endpoint("expectation", effects.FeatureEffect, "PUT", request=ExpectationSerializer)
def expectation(request: Request, bench: Bench, feature_id: int) -> Response:
    """Say which way the prediction should move as the feature grows, and see whether it does."""
    feature = bench.features[bench.position_of(feature_id)]
    given = validated(ExpectationSerializer, request)
    output = bench.checked_output(given["output"])
    set_expectation(feature=feature, user=member(request.user), **given)
    own = bench.own_part(bench.position_of(feature_id)).index
    return Response(asdict(dependence.dependence(bench, feature_id, own, output).effect))


@endpoint("examples", examples.Examples, parameters=[SelectionParameters])
def many(request: Request, bench: Bench) -> Response:
    """Out-of-fold predictions, a selection's importances and cases, and the weak slices."""
    selection = Selection(**read(SelectionParameters, request.GET))
    return Response(asdict(examples.examples(bench, selection)))


@endpoint("selection", None, parameters=[SelectionParameters])
def download(request: Request, bench: Bench) -> HttpResponseBase:
    """Every selected row, with its truth and its out-of-fold prediction."""
    return selection_csv(request, bench)


@endpoint("explanation", explanation.RowExplanation, parameters=[OutputParameters])
def one(request: Request, bench: Bench, number: int) -> Response:
    """Why a row got its prediction. Rows are numbered as in the table, from 1."""
    given = read(OutputParameters, request.GET)
    return Response(asdict(explanation.explain_row(bench, number, **given)))


@endpoint("what_if", explanation.WhatIf, "POST", request=WhatIfSerializer)
def what_if(request: Request, bench: Bench, number: int) -> Response:
    """A row's prediction with some features' values changed. Nothing is stored."""
    given = validated(WhatIfSerializer, request)
    return Response(asdict(explanation.what_if(bench, number, **given)))


@endpoint("quality", quality.ModelQuality, parameters=[ThresholdParameters])
def model_quality(request: Request, bench: Bench) -> Response:
    """ROC, precision-recall, calibration and the counts at a threshold; or else residuals."""
    return Response(asdict(quality.quality(bench, **read(ThresholdParameters, request.GET))))


@endpoint("shap", ShapValues)
def shap(request: Request, bench: Bench) -> Response:
    """Out-of-fold SHAP values by feature, for a sample of at most 2,000 rows."""
    names, project = [feature.name for feature in bench.features], bench.project
    outputs = project.classes or [project.target]
    return Response(vars(shap_values(bench.fitted, names, outputs, bench.texts)))


@extend_schema(
    "workbench_scout",
    tags=["workbench"],
    parameters=[SelectionParameters],
    request=None,
    responses={202: JobSerializer},
)
@api_view(["POST"])
@bench_endpoint
def scout(request: Request, bench: Bench) -> Response:
    """Have Scout search on the rows that `where` picks.

    If the job's kind isn't `scout`, the model is still being prepared: ask again after it.
    """
    selection = Selection(**read(SelectionParameters, request.GET))
    job = search_within(bench=bench, selection=selection, user=member(request.user))
    return Response(JobSerializer(job).data, status=202)

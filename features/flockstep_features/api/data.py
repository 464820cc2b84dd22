from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from flockstep.tables.schema import Use
from flockstep_features.api import serializers
from flockstep_features.api.features import describe
from flockstep_features.review.decisions import set_availability
from flockstep_features.review.notes import describe_column
from flockstep_features.submitting.submissions import offer_column
from flockstep_platform.access import member, project_for
from flockstep_platform.api.serializers import validated
from flockstep_platform.models import Role

PARQUET = "application/vnd.apache.parquet"
AGGREGATE = OpenApiParameter(
    "aggregate", many=True, description="Also this aggregate of a related table, by its name."
)


@extend_schema(
    tags=["data"], parameters=[AGGREGATE], responses={(200, PARQUET): OpenApiTypes.BINARY}
)
@api_view(["GET"])
def rows(request: Request, slug: str) -> HttpResponse:
    """The development rows, never the holdout: the target and every column that features read."""
    from flockstep_features.related_tables.aggregates import Aggregates
    from flockstep_platform.projects.store import development_rows

    project = project_for(request.user, slug)
    table = development_rows(project, project.columns.exclude(use=Use.UNAVAILABLE))
    known = set(project.columns.values_list("name", flat=True))
    if wanted := [name for name in request.query_params.getlist("aggregate") if name not in known]:
        table = table.join(Aggregates(project).development_rows(wanted))
    return HttpResponse(table.to_parquet(index=False), content_type=PARQUET)


@extend_schema(tags=["data"], responses=serializers.ColumnSerializer(many=True))
@api_view(["GET"])
def columns(request: Request, slug: str) -> Response:
    """Every column, with its profile over the development rows."""
    found = project_for(request.user, slug).columns.all()
    return Response(serializers.ColumnSerializer(found, many=True).data)


@extend_schema(
    tags=["data"],
    request=serializers.ColumnDescriptionSerializer,
    responses=serializers.ColumnSerializer,
)
@api_view(["PUT"])
def description(request: Request, slug: str, column_id: int) -> Response:
    """Describe a column."""
    column = get_object_or_404(project_for(request.user, slug).columns, pk=column_id)
    describe_column(column=column, **validated(serializers.ColumnDescriptionSerializer, request))
    return Response(serializers.ColumnSerializer(column).data)


@extend_schema(
    tags=["data"],
    request=serializers.AvailabilitySerializer,
    responses=serializers.ColumnSerializer,
)
@api_view(["PUT"])
def availability(request: Request, slug: str, column_id: int) -> Response:
    """Say whether a column is known at prediction time. Reviewers and owners only."""
    project = project_for(request.user, slug, Role.REVIEWER)
    column = get_object_or_404(project.columns, pk=column_id)
    data = validated(serializers.AvailabilitySerializer, request)
    set_availability(column=column, reviewer=member(request.user), **data)
    return Response(serializers.ColumnSerializer(column).data)


@extend_schema(tags=["data"], request=None, responses={202: serializers.FullFeatureSerializer})
@api_view(["POST"])
def offer(request: Request, slug: str, column_id: int) -> Response:
    """Submit a column as a feature, unchanged."""
    column = get_object_or_404(project_for(request.user, slug).columns, pk=column_id)
    return describe(request, offer_column(column=column, author=member(request.user)), status=202)

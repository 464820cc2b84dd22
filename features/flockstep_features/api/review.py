from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from flockstep_features.api import serializers
from flockstep_features.api.features import describe
from flockstep_features.review.decisions import decide, retire_proposed, review_queue
from flockstep_platform.access import member, project_for
from flockstep_platform.api.serializers import validated
from flockstep_platform.models import Role


@extend_schema(tags=["review"], responses=serializers.FeatureSerializer(many=True))
@api_view(["GET"])
def queue(request: Request, slug: str) -> Response:
    """The features that wait for a reviewer: held, suspected of leaking, or redundant."""
    waiting = review_queue(project_for(request.user, slug))
    return Response(serializers.FeatureSerializer(waiting, many=True).data)


@extend_schema(
    tags=["review"],
    request=serializers.DecisionSerializer,
    responses=serializers.FullFeatureSerializer,
)
@api_view(["POST"])
def decision(request: Request, slug: str, feature_id: int) -> Response:
    """Accept, decline, keep, retire or restore a feature. Reviewers and owners only."""
    features = project_for(request.user, slug, Role.REVIEWER).features
    feature = get_object_or_404(features, pk=feature_id)
    data = validated(serializers.DecisionSerializer, request)
    if "replaces" in data:
        data["replaces"] = get_object_or_404(features, pk=data["replaces"])
    decide(feature=feature, reviewer=member(request.user), **data)
    return describe(request, feature)


@extend_schema(
    tags=["review"],
    request=serializers.RetirementsSerializer,
    responses=serializers.RetiredSerializer,
)
@api_view(["POST"])
def retirements(request: Request, slug: str) -> Response:
    """Retire several features that are proposed for pruning. Reviewers and owners only."""
    project = project_for(request.user, slug, Role.REVIEWER)
    data = validated(serializers.RetirementsSerializer, request)
    retired = retire_proposed(project=project, reviewer=member(request.user), **data)
    return Response({"retired": retired})


@extend_schema(tags=["review"], responses=serializers.EventSerializer(many=True))
@api_view(["GET"])
def log(request: Request, slug: str) -> Response:
    """Every verdict and decision, newest first."""
    events = project_for(request.user, slug).events.select_related("actor")
    return Response(serializers.EventSerializer(events, many=True).data)

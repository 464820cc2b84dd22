from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response

from flockstep_features.api.serializers import FullFeatureSerializer
from flockstep_features.models import Suggestion
from flockstep_features.scout.services import USUAL_SECONDS, start_search
from flockstep_features.scout.submitting import submit_suggestions
from flockstep_platform.access import member, project_for
from flockstep_platform.api.serializers import JobSerializer, Plain, validated

TAGS = ["features"]
MAX_SECONDS = 600


class SuggestionSerializer(serializers.ModelSerializer[Suggestion]):
    class Meta:
        model = Suggestion
        fields = ["id", "name", "why", "inputs", "readable", "focus", "source"]


class ScoutSearchSerializer(Plain):
    seconds = serializers.FloatField(
        min_value=1,
        max_value=MAX_SECONDS,
        default=USUAL_SECONDS,
        help_text="A time limit. The search returns what it has found by then.",
    )

    def validate_seconds(self, seconds: float) -> float:
        if seconds != seconds:  # NaN passes both `min_value` and `max_value`
            raise serializers.ValidationError("A valid number is required.")
        return seconds


class ChosenSuggestionsSerializer(Plain):
    ids = serializers.ListField(
        child=serializers.IntegerField(min_value=1, max_value=2**62),
        required=False,
        max_length=1_000,
        help_text="By default, all of them.",
    )


@extend_schema(tags=TAGS, responses=SuggestionSerializer(many=True))
@api_view(["GET"])
def suggestions(request: Request, slug: str) -> Response:
    """What Scout suggests now, most promising first."""
    found = project_for(request.user, slug).suggestions.all()
    return Response(SuggestionSerializer(found, many=True).data)


@extend_schema(tags=TAGS, request=ScoutSearchSerializer, responses={202: JobSerializer})
@api_view(["POST"])
def search(request: Request, slug: str) -> Response:
    """Have Scout search now. It changes no feature."""
    project = project_for(request.user, slug)
    asked = validated(ScoutSearchSerializer, request)
    job = start_search(project=project, user=member(request.user), **asked)
    return Response(JobSerializer(job).data, status=202)


@extend_schema(
    tags=TAGS,
    request=ChosenSuggestionsSerializer,
    responses={202: FullFeatureSerializer(many=True)},
)
@api_view(["POST"])
def submit(request: Request, slug: str) -> Response:
    """Submit suggestions as one batch, credited to Scout. Each is `pending` until its job ends."""
    project = project_for(request.user, slug)
    asked = validated(ChosenSuggestionsSerializer, request)
    features = submit_suggestions(project=project, user=member(request.user), **asked)
    described = FullFeatureSerializer(features, many=True, context={"request": request})
    return Response(described.data, status=202)

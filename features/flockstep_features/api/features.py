from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.decorators import api_view, parser_classes
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from flockstep_features.api import serializers
from flockstep_features.models import Feature
from flockstep_features.review.notes import add_comment
from flockstep_features.stored import catalogue
from flockstep_features.submitting.sources import SourceFile
from flockstep_features.submitting.submissions import start_dry_run, submit_batch, submit_source
from flockstep_features.submitting.uploads import submit_upload
from flockstep_platform.access import member, project_for
from flockstep_platform.api.serializers import JobSerializer, validated


def describe(request: Request, feature: Feature, *, status: int = 200) -> Response:
    data = serializers.FullFeatureSerializer(feature, context={"request": request}).data
    return Response(data, status=status)


@extend_schema(tags=["features"])
class Features(APIView):
    @extend_schema(
        operation_id="features_list",
        parameters=[serializers.SearchSerializer],
        responses=serializers.FeatureSerializer(many=True),
    )
    def get(self, request: Request, slug: str) -> Response:
        """The project's features, newest first. The leaderboard has their scores."""
        query = request.query_params
        found = catalogue.search(
            project_for(request.user, slug), text=query.get("q", ""), status=query.get("status", "")
        )
        return Response(serializers.FeatureSerializer(found, many=True).data)

    @extend_schema(
        request=serializers.SubmissionSerializer, responses={202: serializers.FullFeatureSerializer}
    )
    def post(self, request: Request, slug: str) -> Response:
        """Submit a feature. Its status is `pending` until its job has given a verdict."""
        project = project_for(request.user, slug)
        data = validated(serializers.SubmissionSerializer, request)
        for key in data.keys() & {"previous", "forked_from"}:
            data[key] = get_object_or_404(project.features, pk=data[key])
        feature = submit_source(project=project, author=member(request.user), **data)
        return describe(request, feature, status=202)


@extend_schema(tags=["features"], responses=serializers.FullFeatureSerializer)
@api_view(["GET"])
def feature(request: Request, slug: str, feature_id: int) -> Response:
    """A feature with its source and verdict."""
    features = project_for(request.user, slug).features.select_related("job")
    return describe(request, get_object_or_404(features, pk=feature_id))


@extend_schema(
    tags=["features"],
    request=serializers.FileSerializer,
    responses={202: serializers.FeatureSerializer(many=True)},
)
@api_view(["POST"])
@parser_classes([MultiPartParser])
def upload(request: Request, slug: str) -> Response:
    """Submit every feature in a file."""
    project = project_for(request.user, slug)
    file = validated(serializers.FileSerializer, request)["file"]
    features = submit_upload(project=project, file=file, author=member(request.user))
    return Response(serializers.FeatureSerializer(features, many=True).data, status=202)


@extend_schema(
    tags=["features"],
    request=serializers.BatchSerializer,
    responses={202: serializers.FullFeatureSerializer(many=True)},
)
@api_view(["POST"])
def batch(request: Request, slug: str) -> Response:
    """Submit several features, to be judged together. They come back in the same order."""
    project = project_for(request.user, slug)
    sources = validated(serializers.BatchSerializer, request)["sources"]
    files = [SourceFile(file="", text=source, author="", name="") for source in sources]
    features = submit_batch(project=project, files=files, author=member(request.user))
    data = serializers.FullFeatureSerializer(features, many=True, context={"request": request}).data
    return Response(data, status=202)


@extend_schema(
    tags=["features"], request=serializers.SourceSerializer, responses={202: JobSerializer}
)
@api_view(["POST"])
def dry_run(request: Request, slug: str) -> Response:
    """Try a feature. The job's result has the likely verdict and the output's first rows."""
    project = project_for(request.user, slug)
    source = validated(serializers.SourceSerializer, request)["source"]
    job = start_dry_run(project=project, source=source, user=member(request.user))
    return Response(JobSerializer(job).data, status=202)


@extend_schema(tags=["features"])
class Comments(APIView):
    @extend_schema(responses=serializers.CommentSerializer(many=True))
    def get(self, request: Request, slug: str, feature_id: int) -> Response:
        """The comments on one version of a feature."""
        found = get_object_or_404(project_for(request.user, slug).features, pk=feature_id)
        comments = found.comments.select_related("author")
        return Response(serializers.CommentSerializer(comments, many=True).data)

    @extend_schema(
        request=serializers.CommentSerializer, responses={201: serializers.CommentSerializer}
    )
    def post(self, request: Request, slug: str, feature_id: int) -> Response:
        """Comment on a feature."""
        found = get_object_or_404(project_for(request.user, slug).features, pk=feature_id)
        text = validated(serializers.CommentSerializer, request)["text"]
        comment = add_comment(feature=found, author=member(request.user), text=text)
        return Response(serializers.CommentSerializer(comment).data, status=201)

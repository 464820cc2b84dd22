from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from flockstep.tables.schema import ReadOptions
from flockstep_features.data_versions.services import (
    complete_link,
    start_adding_rows,
    start_changing_positive,
    start_relating,
    start_unrelating,
)
from flockstep_platform.access import member, project_for, role_in
from flockstep_platform.advice import for_api
from flockstep_platform.api.serializers import JobSerializer, Plain, TableFileSerializer, validated
from flockstep_platform.models import RelatedTable, Role, TableVersion
from flockstep_platform.projects.uploads import stage_upload


class VersionSerializer(serializers.ModelSerializer[TableVersion]):
    author = serializers.CharField(allow_null=True)
    notes = serializers.SerializerMethodField(help_text="Empty, except for owners.")

    class Meta:
        model = TableVersion
        fields = [
            "number",
            "summary",
            "author",
            "n_rows",
            "n_labelled",
            "n_holdout",
            "notes",
            "created_at",
        ]

    def get_notes(self, version: TableVersion) -> list[str]:
        return list(map(for_api, version.notes)) if self.context["is_owner"] else []


class RelatedTableSerializer(serializers.ModelSerializer[RelatedTable]):
    class Meta:
        model = RelatedTable
        fields = ["name", "link", "columns", "excluded"]


class NewRelatedTableSerializer(TableFileSerializer):
    """The options of `flockstep relate`."""

    name = serializers.CharField()
    key = serializers.CharField(required=False)
    cutoff = serializers.CharField(required=False)
    event_key = serializers.CharField(
        required=False, help_text="The file's key column, if it differs from `key`."
    )
    event_time = serializers.CharField(required=False)
    undated = serializers.BooleanField(
        required=False, help_text="Many rows for each key, all known when a prediction is made."
    )
    lookup = serializers.BooleanField(
        required=False, help_text="One row for each key: the default for a new table without dates."
    )
    exclude = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="Omit it to keep the earlier exclusions; send one empty value for none.",
    )


class TableNameSerializer(Plain):
    name = serializers.CharField()


@extend_schema(tags=["data"])
class Versions(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=VersionSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The versions of the data, newest first."""
        project = project_for(request.user, slug)
        context = {"is_owner": role_in(request.user, project) == Role.OWNER}
        versions = project.versions.select_related("author")
        return Response(VersionSerializer(versions, many=True, context=context).data)

    @extend_schema(request=TableFileSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add rows. When the job is done, `result.version` is the new version. Owners only."""
        project = project_for(request.user, slug, Role.OWNER)
        data = validated(TableFileSerializer, request)
        upload = stage_upload(user=member(request.user), file=data["file"], project=project)
        job = start_adding_rows(project=project, upload=upload, reading=ReadOptions.among(data))
        return Response(JobSerializer(job).data, status=202)


@extend_schema(tags=["data"])
class RelatedTables(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=RelatedTableSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The related tables and their columns. Their rows can't be downloaded."""
        tables = project_for(request.user, slug).related_tables.all()
        return Response(RelatedTableSerializer(tables, many=True).data)

    @extend_schema(request=NewRelatedTableSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Add a related table, or replace the one of this name. Owners only."""
        project = project_for(request.user, slug, Role.OWNER)
        data = validated(NewRelatedTableSerializer, request)
        job = start_relating(
            project=project,
            link=complete_link(project, data["name"], data),
            upload=stage_upload(user=member(request.user), file=data["file"], project=project),
            name=data["name"],
            exclude=data.get("exclude"),
            reading=ReadOptions.among(data),
        )
        return Response(JobSerializer(job).data, status=202)

    @extend_schema(parameters=[TableNameSerializer], responses={202: JobSerializer})
    def delete(self, request: Request, slug: str) -> Response:
        """Remove the related table of this `name`. Owners only."""
        project = project_for(request.user, slug, Role.OWNER)
        name = request.query_params.get("name", "")
        job = start_unrelating(project=project, name=name, user=member(request.user))
        return Response(JobSerializer(job).data, status=202)


class PositiveClassSerializer(Plain):
    label = serializers.CharField()  # type: ignore[assignment]


@extend_schema(tags=["data"])
class PositiveClass(APIView):
    @extend_schema(request=PositiveClassSerializer, responses={202: JobSerializer})
    def put(self, request: Request, slug: str) -> Response:
        """Make the other class of a binary target the positive one. Owners only."""
        project = project_for(request.user, slug, Role.OWNER)
        data = validated(PositiveClassSerializer, request)
        job = start_changing_positive(project=project, user=member(request.user), **data)
        return Response(JobSerializer(job).data, status=202)

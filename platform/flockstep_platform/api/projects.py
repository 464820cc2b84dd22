from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from flockstep.tables.schema import ReadOptions, parse_types
from flockstep_platform.access import member, project_for, projects_of
from flockstep_platform.api.serializers import (
    JobSerializer,
    NewProjectSerializer,
    ProjectChangeSerializer,
    ProjectSerializer,
    validated,
)
from flockstep_platform.models import Role
from flockstep_platform.projects.names import free_slug
from flockstep_platform.projects.settings import delete_project, describe_project
from flockstep_platform.projects.uploads import setup_from_json, stage_upload, start_import


@extend_schema(tags=["projects"])
class Projects(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(operation_id="projects_list", responses=ProjectSerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your projects."""
        projects = projects_of(member(request.user)).order_by("name")
        return Response(ProjectSerializer(projects, many=True, context={"user": request.user}).data)

    @extend_schema(request=NewProjectSerializer, responses={202: JobSerializer})
    def post(self, request: Request) -> Response:
        """Create a project. When the job is done, `result.project` is its slug."""
        data = validated(NewProjectSerializer, request)
        name, file = data.pop("name"), data.pop("file")
        data["reading"] = {key: data.pop(key) for key in ReadOptions.__dataclass_fields__}
        if "baseline" in data:
            data["baseline"] = [column for column in data["baseline"] if column]
        data["types"] = parse_types(data.pop("type"))
        free_slug(name)
        upload = stage_upload(user=member(request.user), file=file)
        job = start_import(upload=upload, name=name, setup=setup_from_json(data))
        return Response(JobSerializer(job).data, status=202)


@extend_schema(tags=["projects"])
class OneProject(APIView):
    @extend_schema(responses=ProjectSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """A project's target, size and folds."""
        project = project_for(request.user, slug)
        return Response(ProjectSerializer(project, context={"user": request.user}).data)

    @extend_schema(request=ProjectChangeSerializer, responses=ProjectSerializer)
    def patch(self, request: Request, slug: str) -> Response:
        """Change the description. Owners only."""
        project = project_for(request.user, slug, Role.OWNER)
        describe_project(project=project, **validated(ProjectChangeSerializer, request))
        return Response(ProjectSerializer(project, context={"user": request.user}).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str) -> Response:
        """Delete the project with its files. Owners only."""
        delete_project(project=project_for(request.user, slug, Role.OWNER))
        return Response(status=204)

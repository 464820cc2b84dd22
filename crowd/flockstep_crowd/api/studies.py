from django.http import FileResponse, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from flockstep_crowd.people.joining import start_preview, token_of
from flockstep_crowd.results.exports import EXPORTS, export
from flockstep_crowd.serializers.participants import ParticipantTokenSerializer
from flockstep_crowd.serializers.studies import (
    DashboardSerializer,
    PublicStudySerializer,
    ReportSerializer,
    RoundSerializer,
    StudyLinkSerializer,
    StudySerializer,
    StudyStageSerializer,
    StudyStatusSerializer,
)
from flockstep_crowd.studies import lifecycle, stages
from flockstep_crowd.studies.complaints import read_reports
from flockstep_crowd.studies.items import picture_of
from flockstep_crowd.studies.lookup import own_study, study_for
from flockstep_crowd.studies.progress import advise, read_progress
from flockstep_crowd.studies.slots import request_tally
from flockstep_platform.access import member, project_for
from flockstep_platform.api.serializers import validated
from flockstep_platform.models import Role
from flockstep_platform.web.pages import public_url

in_studies = extend_schema(tags=["studies"])


@in_studies
class Studies(APIView):
    @extend_schema(responses=PublicStudySerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The project's crowd studies."""
        studies = project_for(request.user, slug).studies.all()
        return Response(PublicStudySerializer(studies, many=True).data)

    @extend_schema(request=StudySerializer, responses={201: StudySerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Start a study. It is open at once, at the comparing stage. Owners only."""
        project = project_for(request.user, slug, Role.OWNER)
        settings = validated(StudySerializer, request)
        study = lifecycle.create_study(project=project, owner=member(request.user), **settings)
        return Response(StudySerializer(study).data, status=201)


@in_studies
class OneStudy(APIView):
    @extend_schema(responses=DashboardSerializer, operation_id="study_dashboard")
    def get(self, request: Request, slug: str, study_id: int) -> Response:
        """The study's progress, and what to do next."""
        study = study_for(request.user, slug, study_id)
        progress = read_progress(study)
        shown = {"study": study, "progress": progress, "next_step": advise(study, progress).text}
        return Response(DashboardSerializer(shown).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, study_id: int) -> Response:
        """Delete a study that has made no features. Owners only."""
        lifecycle.delete_study(study=own_study(request.user, slug, study_id))
        return Response(status=204)


@in_studies
class Settings(APIView):
    @extend_schema(responses=StudySerializer)
    def get(self, request: Request, slug: str, study_id: int) -> Response:
        """The study's settings. Owners only."""
        return Response(StudySerializer(own_study(request.user, slug, study_id)).data)

    @extend_schema(request=StudySerializer, responses=StudySerializer)
    def patch(self, request: Request, slug: str, study_id: int) -> Response:
        """Change some settings. Owners only."""
        study = own_study(request.user, slug, study_id)
        changes = StudySerializer(data=request.data, partial=True)
        changes.is_valid(raise_exception=True)
        lifecycle.change_study(study=study, **changes.validated_data)
        return Response(StudySerializer(study).data)


@in_studies
class Link(APIView):
    @extend_schema(responses=StudyLinkSerializer)
    def get(self, request: Request, slug: str, study_id: int) -> Response:
        """The link to share with participants. Owners only."""
        study = own_study(request.user, slug, study_id)
        return Response({"key": study.key, "url": public_url(request, study.join_path)})


@in_studies
class Status(APIView):
    @extend_schema(request=StudyStatusSerializer, responses=PublicStudySerializer)
    def put(self, request: Request, slug: str, study_id: int) -> Response:
        """Pause, resume or finish the study. Finishing starts its analysis. Owners only."""
        study = own_study(request.user, slug, study_id)
        lifecycle.set_status(study=study, **validated(StudyStatusSerializer, request))
        return Response(PublicStudySerializer(study).data)


@in_studies
class CurrentStage(APIView):
    @extend_schema(request=StudyStageSerializer, responses=PublicStudySerializer)
    def put(self, request: Request, slug: str, study_id: int) -> Response:
        """Move everyone back to comparing, in the same round, or on to labelling. Owners only."""
        study = own_study(request.user, slug, study_id)
        stages.set_stage(study=study, **validated(StudyStageSerializer, request))
        return Response(PublicStudySerializer(study).data)


@in_studies
class Preview(APIView):
    @extend_schema(request=None, responses={201: ParticipantTokenSerializer})
    def post(self, request: Request, slug: str, study_id: int) -> Response:
        """Join as a participant whose answers don't count. Owners only."""
        participant = start_preview(study=own_study(request.user, slug, study_id))
        return Response({"token": token_of(participant)}, status=201)


@in_studies
class Tally(APIView):
    @extend_schema(request=None, responses={202: None})
    def post(self, request: Request, slug: str, study_id: int) -> Response:
        """Count the answers so far, and bring the features up to date. Owners only."""
        request_tally(own_study(request.user, slug, study_id))
        return Response(status=202)


@in_studies
class Rounds(APIView):
    @extend_schema(responses=RoundSerializer(many=True))
    def get(self, request: Request, slug: str, study_id: int) -> Response:
        """The study's rounds. The last is the current one."""
        rounds = study_for(request.user, slug, study_id).rounds.all()
        return Response(RoundSerializer(rounds, many=True).data)

    @extend_schema(request=RoundSerializer, responses={201: RoundSerializer})
    def post(self, request: Request, slug: str, study_id: int) -> Response:
        """Compare again, on any set of rows. Holdout rows among them are ignored. Owners only."""
        study = own_study(request.user, slug, study_id)
        round = lifecycle.start_round(study=study, **validated(RoundSerializer, request))
        return Response(RoundSerializer(round).data, status=201)


@in_studies
class Reports(APIView):
    @extend_schema(responses=ReportSerializer(many=True))
    def get(self, request: Request, slug: str, study_id: int) -> Response:
        """The items that participants reported. Owners only."""
        reports = read_reports(own_study(request.user, slug, study_id))
        return Response(ReportSerializer(reports, many=True).data)


@in_studies
class OneReport(APIView):
    @extend_schema(request=ReportSerializer, responses={204: None})
    def put(self, request: Request, slug: str, study_id: int, row: int) -> Response:
        """Stop showing a reported item, or show it again. Owners only."""
        study = own_study(request.user, slug, study_id)
        lifecycle.hide_item(study=study, row=row, **validated(ReportSerializer, request))
        return Response(status=204)


@in_studies
class Picture(APIView):
    @extend_schema(responses={(200, "image/jpeg"): OpenApiTypes.BINARY})
    def get(self, request: Request, slug: str, study_id: int, row: int) -> FileResponse:
        """The picture of a development row."""
        return picture_of(study_for(request.user, slug, study_id), row)


@in_studies
class Export(APIView):
    @extend_schema(
        parameters=[OpenApiParameter("name", str, OpenApiParameter.PATH, enum=list(EXPORTS))],
        responses={(200, "text/csv"): OpenApiTypes.STR},
    )
    def get(self, request: Request, slug: str, study_id: int, name: str) -> HttpResponseBase:
        """Reasons, raw labels, aggregated answers, or (for owners) who took part and finished."""
        return export(request.user, slug, study_id, name)

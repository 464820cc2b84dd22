from drf_spectacular.utils import extend_schema
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from flockstep_crowd.api.board import in_board
from flockstep_crowd.board.imports import import_reasons, remove_import
from flockstep_crowd.serializers.imports import (
    ReasonFileSerializer,
    ReasonUploadSerializer,
    RemovalSerializer,
)
from flockstep_crowd.studies.lookup import own_round
from flockstep_platform.api.serializers import validated


@in_board
class Imports(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=ReasonFileSerializer(many=True))
    def get(self, request: Request, slug: str, study_id: int, number: int) -> Response:
        """The files of reasons that were imported. Owners only."""
        files = own_round(request.user, slug, study_id, number).reason_files.all()
        return Response(ReasonFileSerializer(files, many=True).data)

    @extend_schema(request=ReasonUploadSerializer, responses={201: ReasonFileSerializer})
    def post(self, request: Request, slug: str, study_id: int, number: int) -> Response:
        """Import reasons that were collected elsewhere. Owners only."""
        round = own_round(request.user, slug, study_id, number)
        file = import_reasons(round=round, **validated(ReasonUploadSerializer, request))
        return Response(ReasonFileSerializer(file).data, status=201)


@in_board
class Removals(APIView):
    @extend_schema(request=RemovalSerializer, responses={204: None})
    def post(self, request: Request, slug: str, study_id: int, number: int) -> Response:
        """Take an imported file's reasons off the board. Owners only."""
        round = own_round(request.user, slug, study_id, number)
        remove_import(round=round, **validated(RemovalSerializer, request))
        return Response(status=204)

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from flockstep_crowd.board import edits
from flockstep_crowd.board.reading import read_board
from flockstep_crowd.naming.drafts import propose
from flockstep_crowd.naming.tasks import start_naming
from flockstep_crowd.serializers.board import (
    BoardSerializer,
    ClusterChangeSerializer,
    MergeSerializer,
    MoveSerializer,
    NewClusterSerializer,
)
from flockstep_crowd.studies.lookup import own_round, study_for
from flockstep_platform.api.serializers import JobSerializer, validated

in_board = extend_schema(tags=["cluster board"])


@in_board
class Board(APIView):
    @extend_schema(responses=BoardSerializer)
    def get(self, request: Request, slug: str, study_id: int, number: int) -> Response:
        """A round's clusters, ranked by distinct people, with their proposed questions."""
        round = get_object_or_404(study_for(request.user, slug, study_id).rounds, number=number)
        return Response(BoardSerializer(read_board(round)).data)


@in_board
class Sorting(APIView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str, study_id: int, number: int) -> Response:
        """Cluster the phrases. Edited clusters stay as they are. Owners only."""
        job = edits.request_sorting(round=own_round(request.user, slug, study_id, number))
        return Response(JobSerializer(job).data, status=202)


@in_board
class Moves(APIView):
    @extend_schema(request=MoveSerializer, responses={204: None})
    def post(self, request: Request, slug: str, study_id: int, number: int) -> Response:
        """Move, split off or discard phrases. Owners only."""
        round = own_round(request.user, slug, study_id, number)
        edits.move_phrases(round=round, **validated(MoveSerializer, request))
        return Response(status=204)


@in_board
class Clusters(APIView):
    @extend_schema(request=NewClusterSerializer, responses={201: NewClusterSerializer})
    def post(self, request: Request, slug: str, study_id: int, number: int) -> Response:
        """Add a cluster with a phrase of your own. Owners only."""
        round = own_round(request.user, slug, study_id, number)
        cluster = edits.add_cluster(round=round, **validated(NewClusterSerializer, request))
        return Response({"id": cluster.pk}, status=201)


@in_board
class OneCluster(APIView):
    @extend_schema(request=ClusterChangeSerializer, responses={204: None})
    def put(
        self, request: Request, slug: str, study_id: int, number: int, cluster_id: int
    ) -> Response:
        """Correct or tick a cluster's question; discard it, or bring it back. Owners only."""
        round = own_round(request.user, slug, study_id, number)
        change = validated(ClusterChangeSerializer, request)
        discarded = change.pop("discarded")
        propose(round=round, cluster_id=cluster_id, **change)
        if discarded is not None:
            edits.discard_cluster(round=round, cluster_id=cluster_id, discarded=discarded)
        return Response(status=204)


@in_board
class Merge(APIView):
    @extend_schema(request=MergeSerializer, responses={204: None})
    def post(
        self, request: Request, slug: str, study_id: int, number: int, cluster_id: int
    ) -> Response:
        """Merge this cluster into another. Owners only."""
        round = own_round(request.user, slug, study_id, number)
        target = validated(MergeSerializer, request)
        edits.merge_clusters(round=round, cluster_id=cluster_id, **target)
        return Response(status=204)


@in_board
class Naming(APIView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request, slug: str, study_id: int, number: int) -> Response:
        """Have the crowd write and vote on questions for the leading clusters. Owners only."""
        start_naming(round=own_round(request.user, slug, study_id, number))
        return Response(status=204)

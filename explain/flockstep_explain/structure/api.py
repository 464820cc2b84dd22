from dataclasses import asdict

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from rest_framework_dataclasses.serializers import DataclassSerializer

from flockstep.errors import InputError
from flockstep_explain.structure.models import View
from flockstep_explain.structure.questions import METHODS, OVER_VARIABLES, ask, question_in
from flockstep_explain.structure.reports import REPORTS, report_of
from flockstep_explain.structure.services import propose_pruning, save_as_feature
from flockstep_platform.access import member, project_for
from flockstep_platform.api.serializers import JobSerializer, Plain, validated

TAGS = ["relations"]
METHOD = OpenApiParameter("method", enum=METHODS, default=METHODS[0])
USE = OpenApiParameter("use", many=True, description="Keys of variables, such as c12 or f7.")
K = OpenApiParameter("k", int, description="How many clusters, from 2 to 12. By default, chosen.")
DOCUMENTATION = {
    View.CORRELATION: ("Correlations among the accepted features and the target.", [METHOD]),
    View.IMPORTANCE: ("The model's split importance, beside the leaderboard's measures.", []),
    View.ELIMINATION: ("Recursive feature elimination: the score for each number of features.", []),
    View.COMPONENTS: ("Principal components, with their loadings in words.", [USE]),
    View.CLUSTERS: ("K-means clusters, each with a profile.", [USE, K]),
    View.GROUPS: ("Mind the Gap: AND/OR groups, and the clusters that they separate.", [USE, K]),
}


class ActedOnSerializer(Plain):
    id = serializers.IntegerField()
    name = serializers.CharField()


class SavingSerializer(Plain):
    number = serializers.IntegerField(default=1, help_text="The component's or group's number.")


class PruningSerializer(Plain):
    features = serializers.ListField(child=serializers.IntegerField(min_value=1, max_value=2**62))
    reason = serializers.CharField()


def endpoint(view: View) -> type[APIView]:
    purpose, parameters = DOCUMENTATION[view]

    class Reading(APIView):
        @extend_schema(
            tags=TAGS,
            description=f"{purpose} While it is computed, the answer is 202 with the job.",
            parameters=parameters,
            responses={200: DataclassSerializer(dataclass=REPORTS[view][0]), 202: JobSerializer},
        )
        def get(self, request: Request, slug: str) -> Response:
            question = question_in(request.query_params, project_for(request.user, slug), view)
            if question.obstacle:
                raise InputError(question.obstacle)
            answer = ask(question=question, user=member(request.user))
            if answer.job is not None and answer.job.can_retry:
                raise InputError(
                    f"Job {answer.job.pk} is {answer.job.status}: {answer.job.message}"
                )
            if answer.job is not None or answer.data is None:
                return Response(JobSerializer(answer.job).data, status=202)
            return Response(asdict(report_of(question, answer.data)))

    class Saving(Reading):
        @extend_schema(
            tags=TAGS,
            parameters=parameters,
            request=SavingSerializer,
            responses={202: ActedOnSerializer},
        )
        def post(self, request: Request, slug: str) -> Response:
            """Save the component, group or clusters at this URL as a feature, which
            then gets a verdict.
            """
            question = question_in(request.query_params, project_for(request.user, slug), view)
            body = validated(SavingSerializer, request)
            feature = save_as_feature(question=question, author=member(request.user), **body)
            return Response(ActedOnSerializer(feature).data, status=202)

    return Saving if view in OVER_VARIABLES else Reading


class Prunings(APIView):
    @extend_schema(tags=TAGS, request=PruningSerializer, responses=ActedOnSerializer(many=True))
    def post(self, request: Request, slug: str) -> Response:
        """Propose retiring accepted features. A reviewer decides."""
        project = project_for(request.user, slug)
        body = validated(PruningSerializer, request)
        features = propose_pruning(
            project=project,
            feature_ids=body["features"],
            reason=body["reason"],
            member=member(request.user),
        )
        return Response(ActedOnSerializer(features, many=True).data)

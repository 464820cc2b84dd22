from typing import Any

from django.http import Http404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from flockstep.measures.results import MEASURES
from flockstep.stats.estimates import Estimate
from flockstep.stats.metric_names import METRICS
from flockstep_explain.leaderboard.contributors import list_contributors
from flockstep_explain.leaderboard.report import report, report_entry, with_error
from flockstep_explain.leaderboard.services import choose_metric, start_scoring
from flockstep_explain.leaderboard.standings import RANKED, load_standings
from flockstep_features.models import Origin
from flockstep_platform.access import project_for
from flockstep_platform.api.serializers import JobSerializer, Plain, validated
from flockstep_platform.models import Role

METRIC_KEYS = sorted({metric.key for metrics in METRICS.values() for metric in metrics})


def _value(meaning: str) -> Any:
    return serializers.FloatField(allow_null=True, help_text=meaning)


def _error() -> Any:
    return _value("One standard error. The 95% interval is 1.96 of these each way.")


class SelectionSerializer(Plain):
    sort = serializers.ChoiceField([*MEASURES, "name"], default=MEASURES[0])
    status = serializers.ChoiceField([s.value for s in RANKED], allow_blank=True, default="")
    origin = serializers.ChoiceField(Origin.values, allow_blank=True, default="")
    q = serializers.CharField(allow_blank=True, default="", help_text="Words to search for.")


class FeatureScoresSerializer(Plain):
    """The measures are null until the feature is first scored."""

    id = serializers.IntegerField()
    name = serializers.CharField()
    status = serializers.CharField()
    origin = serializers.CharField()
    author = serializers.CharField(help_text="A person or a study; empty for the baseline.")
    by_scout = serializers.BooleanField()
    provisional = serializers.BooleanField(
        help_text="True while the verdict rests on a crowd's partial answers."
    )
    readable = serializers.BooleanField(help_text="False for a black box, such as a word model.")
    permutation = _value("Loss added by shuffling it, as a share of the loss with no features.")
    permutation_error = _error()
    gain = _value("Loss saved by having it, given the others, in the same unit.")
    gain_error = _error()
    gain_refitted = serializers.BooleanField(help_text="False while the gain is an estimate.")
    shap = _value("Its mean absolute SHAP value, in the target's units or log-odds.")
    shap_error = _error()
    mi = _value("Mutual information with the target, corrected for chance, in nats.")
    mi_error = _error()
    twins = serializers.ListField(child=serializers.CharField())
    joint = _value("Permutation importance together with its twins.")
    joint_error = _error()
    flags = serializers.ListField(child=serializers.CharField())
    remark = serializers.CharField(help_text="Why the measures disagree, if they do.")
    stale = serializers.BooleanField(help_text="The accepted set or its values have changed since.")


class MetricSerializer(Plain):
    metric = serializers.ChoiceField(METRIC_KEYS)


class LeaderboardSerializer(MetricSerializer):
    score = _value("The accepted set's metric, out of fold.")
    score_error = _error()
    baseline = _value("The baseline's metric.")
    baseline_error = _error()
    with_scout = _value("The score with Scout's features alone added. Null if none is accepted.")
    with_scout_error = _error()
    readable_score = _value("The score without the black boxes. Null if none is accepted.")
    readable_score_error = _error()
    change = _value("Score minus baseline, paired row by row.")
    change_error = _error()
    rows = serializers.IntegerField(help_text="Labelled rows, the holdout included.")
    development_rows = serializers.IntegerField(help_text="The rows that are scored.")
    stale = serializers.BooleanField(help_text="Some score is missing or out of date.")
    noise_floor = serializers.DictField(child=serializers.FloatField(), allow_null=True)
    features = FeatureScoresSerializer(many=True)


class GrowthSerializer(Plain):
    count = serializers.IntegerField(help_text="Contributed features so far.")
    name = serializers.CharField(help_text="The last of them.")
    score = _value("In the project's metric.")
    score_error = _error()


class ContributorSerializer(Plain):
    name = serializers.CharField()
    is_study = serializers.BooleanField()
    is_scout = serializers.BooleanField()
    submitted = serializers.IntegerField()
    accepted = serializers.IntegerField()
    credit = _value("Their part of the loss saved beyond the baseline, in the unit of gain.")
    credit_error = _error()
    share = serializers.FloatField()


@extend_schema(tags=["leaderboard"])
class Leaderboard(APIView):
    @extend_schema(parameters=[SelectionSerializer], responses=LeaderboardSerializer)
    def get(self, request: Request, slug: str) -> Response:
        """The headline, and the scores of accepted, held and declined features, in that order."""
        standings = load_standings(project_for(request.user, slug))
        selection = SelectionSerializer(data=request.query_params)
        selection.is_valid(raise_exception=True)
        return Response(report(standings, standings.select(**selection.validated_data)))


@extend_schema(tags=["leaderboard"])
class HeadlineMetric(APIView):
    @extend_schema(request=MetricSerializer, responses=MetricSerializer)
    def put(self, request: Request, slug: str) -> Response:
        """Choose the headline's metric. Owners only."""
        project = project_for(request.user, slug, Role.OWNER)
        choose_metric(project=project, **validated(MetricSerializer, request))
        return Response({"metric": project.metric})


@extend_schema(tags=["leaderboard"])
class Refresh(APIView):
    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Refit and rescore the accepted set. Reviewers and owners only."""
        job = start_scoring(project=project_for(request.user, slug, Role.REVIEWER), afresh=True)
        return Response(JobSerializer(job).data, status=202)


@extend_schema(tags=["leaderboard"])
class Growth(APIView):
    @extend_schema(responses=GrowthSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The score of the baseline, and as contributed features were added to it."""
        standings = load_standings(project_for(request.user, slug))
        points = [
            {"count": point["count"], "name": point["name"]}
            | with_error("score", Estimate(**point["metrics"][standings.metric.key]))
            for point in standings.board.growth
        ]
        return Response(points)


@extend_schema(tags=["leaderboard"])
class Contributors(APIView):
    @extend_schema(responses=ContributorSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """People, studies and Scout, with credit that doesn't depend on who came first."""
        contributors = list_contributors(project_for(request.user, slug))
        return Response([vars(one) | with_error("credit", one.credit) for one in contributors])


@extend_schema(tags=["leaderboard"])
class FeatureScores(APIView):
    @extend_schema(responses=FeatureScoresSerializer)
    def get(self, request: Request, slug: str, feature_id: int) -> Response:
        """The scores of one accepted, held or declined feature."""
        entry = load_standings(project_for(request.user, slug)).entry_of(feature_id)
        if entry is None:
            raise Http404
        return Response(report_entry(entry))

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from flockstep_crowd.studies.basis import changes_since_analysis
from flockstep_crowd.studies.lifecycle import request_analysis
from flockstep_crowd.studies.lookup import own_study, study_for
from flockstep_platform.api.serializers import JobSerializer, Plain
from flockstep_platform.jobs.control import as_seen_by


class IntervalSerializer(Plain):
    value = serializers.FloatField()
    low = serializers.FloatField()
    high = serializers.FloatField()


class SourceResultSerializer(Plain):
    name = serializers.CharField(source="label")
    kind = serializers.CharField(source="source")
    single = IntervalSerializer(allow_null=True, help_text="At predicting one item.")
    pairwise = IntervalSerializer(allow_null=True, help_text="At telling two items apart.")


class WeakSpotSerializer(Plain):
    focus = serializers.CharField()
    size = serializers.IntegerField()
    error_ratio = serializers.FloatField(allow_null=True)
    rows = serializers.ListField(child=serializers.IntegerField(), help_text="To start a round on.")


class StudyReportSerializer(Plain):
    summary = serializers.CharField()
    metric = serializers.CharField()
    rows = serializers.IntegerField()
    pairs = serializers.IntegerField()
    results = SourceResultSerializer(many=True)
    lift = IntervalSerializer(
        allow_null=True, help_text="Both together, minus machine features alone."
    )
    machine = serializers.CharField()
    coverage = serializers.FloatField(help_text="The share of the crowd's cells that are known.")
    model_labelled = serializers.BooleanField(help_text="Whether a stand-in gave some of them.")
    note = serializers.CharField()
    weak_spots = WeakSpotSerializer(many=True)
    made_at = serializers.CharField()


class StudyResultsSerializer(Plain):
    simulated = serializers.BooleanField()
    job = JobSerializer(allow_null=True)
    report = StudyReportSerializer(allow_null=True)
    outdated = serializers.ListField(
        child=serializers.CharField(), help_text="What has changed since. Empty if nothing has."
    )


@extend_schema(tags=["studies"])
class Results(APIView):
    @extend_schema(responses=StudyResultsSerializer)
    def get(self, request: Request, slug: str, study_id: int) -> Response:
        """The last analysis: the comparison with its intervals, and the model's weak spots."""
        study = study_for(request.user, slug, study_id)
        results = {
            "simulated": study.simulated,
            "job": study.analysis_job and as_seen_by(request.user, study.analysis_job),
            "report": study.report or None,
            "outdated": changes_since_analysis(study),
        }
        return Response(StudyResultsSerializer(results).data)

    @extend_schema(request=None, responses={202: JobSerializer})
    def post(self, request: Request, slug: str, study_id: int) -> Response:
        """Analyse the answers so far, and train the stand-ins. Owners only."""
        job = request_analysis(study=own_study(request.user, slug, study_id))
        return Response(JobSerializer(job).data, status=202)

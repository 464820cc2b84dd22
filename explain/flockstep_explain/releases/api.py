import uuid
from dataclasses import asdict
from typing import Any

from django.http import HttpResponse, HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView
from rest_framework_dataclasses.serializers import DataclassSerializer

from flockstep.errors import InputError
from flockstep.predicting import REASONS
from flockstep.releasing.conclusions import ALL, ROWS
from flockstep.tables.schema import ReadOptions
from flockstep_explain.releases import downloads, services
from flockstep_explain.releases.comparing import Comparison, compare
from flockstep_explain.releases.findings import ROUTES, Findings
from flockstep_explain.releases.models import Batch
from flockstep_explain.releases.wording import release_json
from flockstep_features.api.data import PARQUET
from flockstep_platform.access import member, project_for
from flockstep_platform.api.serializers import (
    JobSerializer,
    MessageField,
    Plain,
    SpellingSerializer,
    TableFileSerializer,
    validated,
)
from flockstep_platform.models import Role

TAGS = ["releases"]
MAX_ROWS_AT_ONCE = 1_000
TABLE = {(200, "text/csv"): OpenApiTypes.BINARY, (200, PARQUET): OpenApiTypes.BINARY}


class ReleaseSerializer(Plain):
    number = serializers.IntegerField()
    note = serializers.CharField()
    made_by = serializers.CharField()
    created_at = serializers.DateTimeField()
    knows_holdout = serializers.BooleanField(
        help_text="If so, contributors download and predict with its fit without the holdout."
    )
    holdout_openings = serializers.IntegerField(help_text="In the project, up to now.")
    findings: Any = DataclassSerializer(dataclass=Findings)


class NewReleaseSerializer(Plain):
    note = serializers.CharField(default="", allow_blank=True)
    crowd = serializers.DictField(
        child=serializers.ChoiceField(list(ROUTES)),
        default=dict,
        help_text="How new rows get each crowd question: by default a good stand-in, or people.",
    )
    quick = serializers.BooleanField(
        default=False, help_text="Ship the leaderboard's quick model instead of the strong one."
    )
    readable = serializers.BooleanField(
        default=False, help_text="Leave out black boxes. `readable_cost` then has what that costs."
    )
    rows = serializers.ChoiceField(
        ROWS,
        default=ALL,
        help_text="What it is fitted on. Contributors always get a fit without the holdout.",
    )


class PredictingSerializer(SpellingSerializer):
    reasons = serializers.IntegerField(min_value=0, max_value=100, default=REASONS)


class NewRowsToPredictSerializer(PredictingSerializer):
    rows = serializers.ListField(
        child=serializers.DictField(allow_empty=False), min_length=1, max_length=MAX_ROWS_AT_ONCE
    )
    related = serializers.DictField(
        child=serializers.ListField(child=serializers.DictField(allow_empty=False)),
        default=dict,
        help_text="The events of each related table that the release reads, by its name.",
    )


class NewBatchSerializer(PredictingSerializer, TableFileSerializer):
    """Send a related table's events as a further file, in the field `related.NAME`."""


class PredictionReasonSerializer(Plain):
    name = serializers.CharField()
    value = serializers.CharField()
    contribution = serializers.FloatField(
        help_text="To `prediction`, in its units, or to the predicted class's probability."
    )
    text = serializers.CharField(help_text="In the vocabulary's units, as `prediction_text` is.")


class PredictionSerializer(Plain):
    ids = serializers.DictField(
        child=serializers.CharField(), help_text="The row's id and its picture's name, if sent."
    )
    prediction = serializers.JSONField(help_text="In the target's own values.")
    prediction_text = serializers.CharField(help_text="As the vocabulary writes it: $207,000.")
    probabilities = serializers.DictField(child=serializers.FloatField())
    reasons = PredictionReasonSerializer(many=True)


class PredictionsSerializer(Plain):
    predictions = PredictionSerializer(many=True)
    notes = serializers.ListField(child=serializers.CharField())


class BatchSerializer(serializers.ModelSerializer[Batch]):
    job = JobSerializer()
    error = MessageField(read_only=True)

    class Meta:
        model = Batch
        fields = ["id", "name", "job", "error", "notes"]


@extend_schema(tags=TAGS)
class Releases(APIView):
    @extend_schema(operation_id="releases_list", responses=ReleaseSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The project's releases, newest first."""
        return Response([release_json(r) for r in project_for(request.user, slug).releases.all()])

    @extend_schema(request=NewReleaseSerializer, responses={202: JobSerializer})
    def post(self, request: Request, slug: str) -> Response:
        """Make a release, which opens the holdout. `result.release` is its number. Reviewers."""
        project = project_for(request.user, slug, Role.REVIEWER)
        asked = validated(NewReleaseSerializer, request)
        job = services.start_release(project=project, user=member(request.user), **asked)
        return Response(JobSerializer(job).data, status=202)


@extend_schema(tags=TAGS, responses=ReleaseSerializer)
@api_view(["GET"])
def release(request: Request, slug: str, number: int) -> Response:
    """A release's scores, features, warnings and inputs."""
    return Response(release_json(services.find_release(request.user, slug, number)))


@extend_schema(tags=TAGS, responses=DataclassSerializer(dataclass=Comparison))
@api_view(["GET"])
def comparison(request: Request, slug: str, number: int, old: int) -> Response:
    """What changed since the release `old`. The holdout is not opened again."""
    pair = (services.find_release(request.user, slug, one) for one in (number, old))
    return Response(asdict(compare(*pair)))


@extend_schema(tags=TAGS, responses={(200, "application/zip"): OpenApiTypes.BINARY})
@api_view(["GET"])
def folder(request: Request, slug: str, number: int) -> HttpResponseBase:
    """The release's folder, for `flockstep.load_release` and `flockstep predict`."""
    return downloads.folder_response(services.downloadable_fit(request.user, slug, number))


@extend_schema(tags=TAGS, responses={(200, "text/html"): OpenApiTypes.STR})
@api_view(["GET"])
def report(request: Request, slug: str, number: int) -> HttpResponse:
    """The report, as one file."""
    return downloads.report_response(services.find_release(request.user, slug, number))


@extend_schema(tags=TAGS, request=NewRowsToPredictSerializer, responses=PredictionsSerializer)
@api_view(["POST"])
def predict(request: Request, slug: str, number: int) -> Response:
    """Predict up to 1,000 rows at once, with their top reasons. For more, send a batch."""
    from flockstep.predicting.predictions import predict as predict_rows
    from flockstep.predicting.reading import read_rows
    from flockstep.release.stand_ins import unasked_in
    from flockstep_explain.releases import predicting

    fit = services.usable_fit(request.user, slug, number)
    opened = fit.runnable()
    asked, manifest = validated(NewRowsToPredictSerializer, request), opened.manifest
    rows = read_rows(asked["rows"], asked["related"], manifest, ReadOptions.among(asked))
    to_embed = [stand_in.column for stand_in in manifest.stand_ins if stand_in.embedding]
    if to_embed and unasked_in(rows.table, manifest).any(axis=None):
        raise InputError("These rows must be embedded, which a worker does. Send them as a batch.")
    with predicting.as_input_errors():
        run = predicting.confined(opened)
        predicted = predict_rows(
            opened, rows.table, rows.related, run=run, reasons=asked["reasons"]
        )
    notes = [*rows.notes, *predicted.notes, *fit.notes]
    return Response({"predictions": predicted.records(rows.ids), "notes": notes})


@extend_schema(
    tags=TAGS, request={"multipart/form-data": NewBatchSerializer}, responses={202: BatchSerializer}
)
@api_view(["POST"])
def batches(request: Request, slug: str, number: int) -> Response:
    """Predict a file of any size, in the background."""
    found = services.usable_fit(request.user, slug, number).release
    asked = validated(NewBatchSerializer, request)
    sent = services.start_batch(
        release=found,
        user=member(request.user),
        file=asked["file"],
        related=services.related_among(found, request.FILES),
        options=ReadOptions.among(asked),
        reasons=asked["reasons"],
    )
    return Response(BatchSerializer(sent).data, status=202)


@extend_schema(tags=TAGS, responses=BatchSerializer)
@api_view(["GET"])
def batch(request: Request, slug: str, number: int, batch_id: uuid.UUID) -> Response:
    """A batch of yours. Once its job is done, it has either predictions or an `error`."""
    return Response(BatchSerializer(services.find_batch(request.user, slug, number, batch_id)).data)


@extend_schema(tags=TAGS, responses=TABLE)
@api_view(["GET"])
def predictions(
    request: Request, slug: str, number: int, batch_id: uuid.UUID, suffix: str
) -> HttpResponseBase:
    """A batch's predictions, as `csv` or `parquet`."""
    sent = services.find_batch(request.user, slug, number, batch_id)
    return downloads.predictions_response(sent, suffix)


@extend_schema(tags=TAGS, responses=TABLE)
@api_view(["GET"])
def export(request: Request, slug: str, what: str, suffix: str) -> HttpResponseBase:
    """`features` (on the development rows) or `leaderboard`, as `csv` or `parquet`."""
    return downloads.export_response(project_for(request.user, slug), what, suffix)

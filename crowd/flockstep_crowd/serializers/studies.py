from rest_framework import serializers

from flockstep_crowd.models import Round, Stage, Study
from flockstep_crowd.serializers.participants import ItemSerializer
from flockstep_crowd.studies.endpoint import what_is_sent
from flockstep_crowd.studies.lifecycle import SETTINGS
from flockstep_platform.api.serializers import Plain


class StudySerializer(serializers.ModelSerializer[Study]):
    columns = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False),
        required=False,
        help_text="What participants see. By default the picture, the text or the first columns.",
    )

    endpoint_sends = serializers.SerializerMethodField(
        help_text="What `use_endpoint` sends, and where. Empty if the server offers no endpoint."
    )

    class Meta:
        model = Study
        read_only_fields = ["id", "status", "stage", "simulated", "joined", "spent", "created_at"]
        read_only_fields += ["endpoint_calls", "endpoint_sends"]
        fields = [*read_only_fields, *SETTINGS]

    def get_endpoint_sends(self, study: Study) -> list[str]:
        return what_is_sent()


class PublicStudySerializer(serializers.ModelSerializer[Study]):
    class Meta:
        model = Study
        fields = ["id", "name", "status", "stage", "simulated", "joined", "spent", "created_at"]


class StudyLinkSerializer(Plain):
    key = serializers.CharField()
    url = serializers.URLField()


class StudyStatusSerializer(Plain):
    status = serializers.ChoiceField(Study.Status.choices)


class StudyStageSerializer(Plain):
    stage = serializers.ChoiceField([Stage.COMPARE.value, Stage.LABEL.value])


class ProgressSerializer(Plain):
    round = serializers.IntegerField(source="round.number")
    people = serializers.IntegerField()
    active = serializers.IntegerField(help_text="In the last five minutes.")
    answers = serializers.IntegerField(help_text="Stored ones. `spent` counts erased ones too.")
    reasons = serializers.IntegerField()
    clusters = serializers.IntegerField()
    wordings = serializers.IntegerField()
    ballots = serializers.IntegerField()
    items = serializers.IntegerField(help_text="Summed over the questions being asked.")
    covered = serializers.IntegerField()
    settled = serializers.IntegerField()
    labels_left = serializers.IntegerField()
    minutes_left = serializers.IntegerField(allow_null=True)
    withheld = serializers.ListField(
        child=serializers.CharField(), help_text="Chosen columns that can no longer be shown."
    )


class DashboardSerializer(Plain):
    study = PublicStudySerializer()
    progress = ProgressSerializer()
    next_step = serializers.CharField()


class RoundSerializer(serializers.ModelSerializer[Round]):
    rows = serializers.ListField(
        child=serializers.IntegerField(min_value=0),
        required=False,
        help_text="Rows of the table, from 0. Empty: all development rows.",
    )
    focus = serializers.CharField(required=False, allow_blank=True, max_length=500)

    class Meta:
        model = Round
        fields = ["number", "focus", "rows"]
        read_only_fields = ["number"]


class ReportSerializer(Plain):
    row = serializers.IntegerField(read_only=True)
    item = ItemSerializer(read_only=True)
    notes = serializers.ListField(child=serializers.CharField(), read_only=True)
    hidden = serializers.BooleanField()

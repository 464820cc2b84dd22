from typing import Any

from rest_framework import serializers

from flockstep.verdicts.thresholds import LARGEST_BATCH
from flockstep_features.models import Comment, Event, Feature, Status
from flockstep_features.review.decisions import Decision
from flockstep_features.submitting.stalled import NEXT_STEP, why_unjudged
from flockstep_platform.api.serializers import JobSerializer, Plain
from flockstep_platform.models import Column
from flockstep_platform.web.pages import public_url


class FeatureSerializer(serializers.ModelSerializer[Feature]):
    author = serializers.CharField(source="marked_credit", help_text="Empty for the baseline.")
    provisional = serializers.BooleanField(
        help_text="True while the verdict rests on a crowd's partial answers."
    )

    class Meta:
        model = Feature
        fields = [
            "id",
            "name",
            "description",
            "origin",
            "author",
            "by_scout",
            "model_labelled",
            "readable",
            "status",
            "provisional",
            "message",
            "next_step",
            "gain",
            "gain_error",
            "companions",
            "flags",
            "leak_concern",
            "pruning_reason",
            "inputs",
            "version",
            "previous",
            "forked_from",
            "created_at",
        ]

    def to_representation(self, instance: Feature) -> dict[str, Any]:
        data = super().to_representation(instance)
        if why := why_unjudged(instance):
            data.update(message=why, next_step=NEXT_STEP)
        return data


class FullFeatureSerializer(FeatureSerializer):
    job = JobSerializer(allow_null=True)
    url = serializers.SerializerMethodField()

    class Meta(FeatureSerializer.Meta):
        fields = [*FeatureSerializer.Meta.fields, "source", "line", "printed", "job", "url"]

    def get_url(self, feature: Feature) -> str:
        return public_url(self.context["request"], feature.get_absolute_url())


class SearchSerializer(Plain):
    q = serializers.CharField(
        default="", help_text="Words to find in the name, description, columns or author."
    )
    status = serializers.ChoiceField(Status.choices, default="")


class SourceSerializer(Plain):
    source = serializers.CharField(trim_whitespace=False)  # type: ignore[assignment]


class SubmissionSerializer(SourceSerializer):
    name = serializers.CharField(
        default="", allow_blank=True, help_text="Used if the source gives no name."
    )
    previous = serializers.IntegerField(
        required=False, help_text="The id of the feature that this is a new version of."
    )
    forked_from = serializers.IntegerField(required=False)


class BatchSerializer(Plain):
    sources = serializers.ListField(
        child=serializers.CharField(trim_whitespace=False), min_length=1, max_length=LARGEST_BATCH
    )


class FileSerializer(Plain):
    file = serializers.FileField(help_text="A .py file, or a ZIP of a Ballet `contrib` folder.")


class DecisionSerializer(Plain):
    decision = serializers.ChoiceField(Decision.choices)
    reason = serializers.CharField()
    replaces = serializers.IntegerField(
        required=False, help_text="The id of an accepted feature to retire in this one's favour."
    )


class RetirementsSerializer(Plain):
    features = serializers.ListField(child=serializers.IntegerField(), help_text="Their ids.")
    reason = serializers.CharField()


class RetiredSerializer(Plain):
    retired = serializers.IntegerField(help_text="How many were still proposed for pruning.")


class CommentSerializer(serializers.ModelSerializer[Comment]):
    author = serializers.CharField(read_only=True, allow_null=True)

    class Meta:
        model = Comment
        fields = ["id", "author", "text", "created_at"]


class EventSerializer(serializers.ModelSerializer[Event]):
    actor = serializers.CharField(allow_null=True, help_text="Null for an automatic action.")

    class Meta:
        model = Event
        fields = ["id", "feature", "actor", "action", "reason", "created_at"]


class ColumnSerializer(serializers.ModelSerializer[Column]):
    profile = serializers.JSONField(source="shown_profile", read_only=True)

    class Meta:
        model = Column
        fields = ["id", "name", "kind", "use", "description", "profile"]


class ColumnDescriptionSerializer(Plain):
    description = serializers.CharField(allow_blank=True)


class AvailabilitySerializer(Plain):
    available = serializers.BooleanField()
    reason = serializers.CharField()

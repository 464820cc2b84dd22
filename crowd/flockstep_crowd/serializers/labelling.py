from typing import Any

from rest_framework import serializers

from flockstep_crowd.models import ALL_ANSWERS, Question
from flockstep_platform.api.serializers import Plain


def options_field(help_text: str, **how: Any) -> serializers.ListField:
    child = serializers.CharField(allow_blank=True)
    return serializers.ListField(child=child, max_length=100, help_text=help_text, **how)


class QuestionSerializer(serializers.ModelSerializer[Question]):
    options = options_field("Those of a choice question. Its answers are “1”, “2” and so on.")
    feature = serializers.IntegerField(source="feature.pk", default=None, allow_null=True)
    reader = serializers.CharField(
        source="reading.model", default="", help_text="The model that answered from the words."
    )
    reader_problem = serializers.CharField(source="reading.problem", default="")

    class Meta:
        model = Question
        fields = [
            *("id", "text", "version", "previous", "status", "cluster", "feature", "summary"),
            *("stand_in", "use_stand_in", "model_only", "reader", "reader_problem", "record"),
            *("unlikely", "options"),
        ]


class QuestionProgressSerializer(Plain):
    question = QuestionSerializer()
    items = serializers.IntegerField()
    covered = serializers.IntegerField()
    settled = serializers.IntegerField()
    labels = serializers.IntegerField()


class QuestionStorySerializer(Plain):
    question = QuestionSerializer()
    warnings = serializers.ListField(child=serializers.CharField())
    reasons = serializers.ListField(child=serializers.CharField())


class WordingSerializer(Plain):
    text = serializers.CharField()


class VersionSerializer(WordingSerializer):
    options = options_field("By default, the present ones. Empty: yes or no.", required=False)
    model_only = serializers.BooleanField(
        default=None, allow_null=True, help_text="By default, as the present version is."
    )


class NewQuestionSerializer(WordingSerializer):
    options = options_field("2 to 8, for a choice question. Empty: yes or no.", default=list)
    cluster = serializers.IntegerField(default=None, allow_null=True, min_value=0, max_value=2**62)


class NewQuestionsSerializer(Plain):
    questions = NewQuestionSerializer(many=True)
    start_labelling = serializers.BooleanField(
        default=True, help_text="False: people first finish comparing, or writing questions."
    )
    model_only = serializers.BooleanField(
        default=False, help_text="True: a model answers from the words alone. Nobody is asked."
    )


class QuestionChangeSerializer(Plain):
    dropped = serializers.BooleanField(default=None, allow_null=True)
    use_stand_in = serializers.BooleanField(default=None, allow_null=True)


class GoldSerializer(Plain):
    answer = serializers.ChoiceField(
        ALL_ANSWERS, allow_blank=True, help_text="For an option, its number. Empty: none."
    )

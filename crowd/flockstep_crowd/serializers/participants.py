from rest_framework import serializers

from flockstep_crowd.models import ALL_ANSWERS, Task
from flockstep_crowd.participants.handout import State
from flockstep_platform.api.serializers import Plain

MAX_TEXT_LENGTH = 2000


class WelcomeSerializer(Plain):
    name = serializers.CharField()
    language = serializers.CharField(help_text="Of the tasks' prompts, and of error messages.")
    instructions = serializers.CharField()
    consent = serializers.CharField()
    id_parameter = serializers.CharField()


class JoinSerializer(Plain):
    consents = serializers.BooleanField(default=False)
    parameters = serializers.DictField(
        child=serializers.CharField(allow_blank=True),
        default=dict,
        help_text="The query of a panel's entry link.",
    )


class ParticipantTokenSerializer(Plain):
    token = serializers.CharField(help_text="Send it as `Authorization: Participant TOKEN`.")


class CellSerializer(Plain):
    name = serializers.CharField()
    value = serializers.CharField()


class ItemSerializer(Plain):
    picture = serializers.CharField(help_text="Its address, or empty.")
    text = serializers.CharField()
    cells = CellSerializer(many=True)


class ScreenSerializer(Plain):
    id = serializers.UUIDField()
    kind = serializers.ChoiceField(Task.Kind.choices)
    prompt = serializers.CharField()
    hint = serializers.CharField()
    items = ItemSerializer(many=True)
    phrases = serializers.ListField(child=serializers.CharField())
    options = serializers.ListField(
        child=serializers.CharField(),
        help_text="vote: the wordings. label: the options of a choice question, or none.",
    )


class CompletionSerializer(Plain):
    code = serializers.CharField()
    url = serializers.CharField()


class DeskSerializer(Plain):
    state = serializers.ChoiceField([state.value for state in State])
    tasks = ScreenSerializer(many=True, help_text="Answer the first; the others are loaded ahead.")
    answered = serializers.IntegerField()
    quota = serializers.IntegerField(allow_null=True)
    language = serializers.CharField(help_text="The study's. A page in another one should reload.")
    may_leave = serializers.BooleanField()
    completion = CompletionSerializer(allow_null=True)
    correct = serializers.BooleanField(allow_null=True, help_text="Of the guess just sent.")


class ReplySerializer(Plain):
    choice = serializers.IntegerField(
        required=False, help_text="compare: an item's position, from 0. vote: an option's."
    )
    text = serializers.CharField(
        required=False,
        allow_blank=True,
        max_length=MAX_TEXT_LENGTH,
        help_text="compare: the reason. write: the question. With `report`: what is wrong.",
    )
    answers = serializers.ListField(
        child=serializers.ChoiceField(ALL_ANSWERS),
        required=False,
        help_text="label: one for each item. An option is given by its number, from “1”.",
    )
    skip = serializers.BooleanField(default=False)
    report = serializers.IntegerField(required=False, help_text="An item's position.")
    seconds = serializers.FloatField(required=False, min_value=0, max_value=10**7)
    pasted = serializers.BooleanField(default=False)

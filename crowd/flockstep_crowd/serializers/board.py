from typing import Any

from rest_framework import serializers

from flockstep_crowd.board.edits import PILES
from flockstep_crowd.models import Phrase
from flockstep_crowd.serializers.labelling import options_field
from flockstep_platform.api.serializers import Plain


class PhraseSerializer(serializers.ModelSerializer[Phrase]):
    class Meta:
        model = Phrase
        fields = ["id", "text", "about_chosen", "x", "y"]


class CandidateSerializer(Plain):
    text = serializers.CharField()
    is_draft = serializers.BooleanField()
    votes = serializers.IntegerField()
    shown = serializers.IntegerField()
    options = options_field("Those of a choice question.")


class ChoiceSerializer(Plain):
    text = serializers.CharField()
    options = serializers.ListField(child=serializers.CharField())


class DirectionSerializer(Plain):
    trait = serializers.CharField(help_text="What a yes to the draft says.")
    points_to = serializers.CharField(
        help_text="The class on which the draft's trait was seen; for a numeric target, `higher` "
        "or `lower`. Empty while none stands out."
    )
    mentions = serializers.IntegerField(help_text="Of that trait, on items of a known class.")
    agreeing = serializers.IntegerField(help_text="Mentions on the class that has the most.")
    guesses = serializers.IntegerField(help_text="One for each reason behind the cluster.")
    right = serializers.IntegerField()


class WorthSerializer(Plain):
    items = serializers.IntegerField(help_text="Those that a model answered for.")
    explained = serializers.FloatField(
        help_text="The share of the target that its answers explain."
    )
    clear = serializers.BooleanField(help_text="More than chance.")
    current = serializers.BooleanField(help_text="False: it is of an earlier wording.")


class SuggestedWordingSerializer(Plain):
    text = serializers.CharField(help_text="Empty if its reply was of no use.")
    model = serializers.CharField()


class ClusterSerializer(Plain):
    id = serializers.IntegerField()
    title = serializers.CharField()
    people = serializers.IntegerField()
    phrases = PhraseSerializer(many=True)
    draft = serializers.CharField()
    choice = ChoiceSerializer(allow_null=True, help_text="For a topic with several values.")
    suggestion = SuggestedWordingSerializer(allow_null=True, help_text="By the language model.")
    direction = DirectionSerializer()
    worth = WorthSerializer(allow_null=True, help_text="From model-labelled answers.")
    candidates = CandidateSerializer(many=True)
    proposal = serializers.CharField(
        help_text="Among yes/no questions: the owner's, else the crowd's favourite, else the draft."
    )
    offered = ChoiceSerializer(help_text="The same, with choice questions too. The page shows it.")
    ticked = serializers.BooleanField(allow_null=True, help_text="Null until the owner says.")


class BoardSerializer(Plain):
    clusters = ClusterSerializer(many=True)
    discarded_clusters = ClusterSerializer(many=True)
    unsorted = PhraseSerializer(many=True)
    discarded_phrases = PhraseSerializer(many=True)
    new_phrases = serializers.IntegerField()


class MoveSerializer(Plain):
    phrase_ids = serializers.ListField(
        child=serializers.IntegerField(min_value=0, max_value=2**62),
        max_length=10_000,
        default=list,
    )
    to = serializers.RegexField(
        rf"^({'|'.join(PILES)}|[0-9]{{1,18}})\Z", help_text=f"A cluster's id, or one of {PILES}."
    )

    def validate_to(self, to: str) -> Any:
        return to if to in PILES else int(to)


class MergeSerializer(Plain):
    into = serializers.IntegerField(min_value=0, max_value=2**62)


class DiscardSerializer(Plain):
    discarded = serializers.BooleanField()


class ClusterChangeSerializer(Plain):
    discarded = serializers.BooleanField(default=None, allow_null=True)
    question = serializers.CharField(
        default=None, allow_null=True, allow_blank=True, help_text="Your wording. Empty: none."
    )
    options = options_field("With `question`: 2 to 8 make it a choice question.", default=list)
    ticked = serializers.BooleanField(default=None, allow_null=True)


class NewClusterSerializer(Plain):
    id = serializers.IntegerField(read_only=True)
    text = serializers.CharField(write_only=True)

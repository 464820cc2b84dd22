"""The shape of each view's report, for the API and its documentation."""

from typing import Any

from rest_framework import serializers as s

from flockstep_explain.relations.models import View
from flockstep_platform.api.serializers import Plain


def _number(meaning: str = "") -> Any:
    return s.FloatField(allow_null=True, help_text=meaning)


def _numbers(meaning: str = "") -> Any:
    return s.ListField(child=_number(), help_text=meaning)


class Report(Plain):
    summary = s.CharField(help_text="The finding, in a sentence or two.")
    rows = s.IntegerField(help_text="How many development rows it was computed on.")


class CorrelatedSerializer(Plain):
    feature = s.IntegerField(allow_null=True, help_text="Null for the target.")
    name = s.CharField()
    category = s.BooleanField(help_text="A category's associations have no sign.")
    with_target = _number()


class CorrelatedPairSerializer(Plain):
    first = CorrelatedSerializer(help_text="The one that goes more closely with the target.")
    second = CorrelatedSerializer()
    value = _number()
    near_copy = s.BooleanField()


class CorrelationSerializer(Report):
    method = s.CharField()
    variables = CorrelatedSerializer(many=True, help_text="The target is the first.")
    matrix = s.ListField(child=_numbers(), help_text="Null where a variable doesn't vary.")
    pairs = CorrelatedPairSerializer(many=True, help_text="The closest pairs of features.")


class NamedFeatureSerializer(Plain):
    id = s.IntegerField()
    name = s.CharField()


class SplitImportanceSerializer(NamedFeatureSerializer):
    split = _number("Its share of the training loss that the model's splits removed.")
    splits = _number("How many splits use it, in the mean fold.")
    permutation = _number("This and the next three are the leaderboard's; null until scored.")
    gain = _number()
    shap = _number()
    mi = _number()
    overrated = s.BooleanField(help_text="Much used in training, but no help on held-out rows.")


class ImportanceSerializer(Report):
    features = SplitImportanceSerializer(many=True)


class EliminationStepSerializer(Plain):
    size = s.IntegerField()
    kept = _number("Its gain over no features, as a share of the whole accepted set's.")
    kept_error = _number("One standard error, paired with the whole set.")
    score = _number("In the headline metric.")
    score_error = _number()


class EliminationSerializer(Report):
    metric = s.CharField()
    enough = s.IntegerField(allow_null=True, help_text="The smallest size that loses little.")
    steps = EliminationStepSerializer(many=True)
    order = NamedFeatureSerializer(many=True, help_text="A step keeps the first `size` of these.")


class VariableSerializer(Plain):
    key = s.CharField(help_text="For `use`: c and a column's id, or f and a feature's.")
    name = s.CharField()
    is_column = s.BooleanField()


class OverVariables(Report):
    variables = VariableSerializer(many=True)


class MapSerializer(Plain):
    x = _numbers("The first component, for a sample of the rows.")
    y = _numbers("The second.")
    colour = _numbers("The target or its class code; for clusters, the cluster from 0.")


class ComponentSerializer(Plain):
    number = s.IntegerField()
    share = _number("Of the variance.")
    words = s.CharField()
    loadings = _numbers("Its correlation with each variable.")
    with_target = _number()


class ComponentsSerializer(OverVariables):
    shares = _numbers("Every component's share of the variance.")
    components = ComponentSerializer(many=True)
    points = MapSerializer()


class RowClusterSerializer(Plain):
    number = s.IntegerField()
    words = s.CharField()
    rows = s.IntegerField()
    share = _number()
    target = s.CharField()


class ProfiledClusterSerializer(RowClusterSerializer):
    centre = _numbers("In standard deviations from each variable's mean.")
    means = s.ListField(child=s.CharField(), help_text="In real units.")


class RowClustersSerializer(OverVariables):
    silhouette = _number()
    clusters = ProfiledClusterSerializer(many=True)
    points = MapSerializer()


class GapGroupSerializer(Plain):
    number = s.IntegerField()
    formula = s.CharField()
    join = s.ChoiceField(["and", "or"])
    members = s.ListField(child=s.CharField(), help_text="Keys of variables.")
    rates = _numbers("How often it holds in each cluster.")
    gap = _number("The widest step between those rates in order.")
    can_save = s.BooleanField()


class GapGroupsSerializer(OverVariables):
    groups = GapGroupSerializer(many=True)
    clusters = RowClusterSerializer(many=True)


class SavingSerializer(Plain):
    number = s.IntegerField(default=1, help_text="Of the component or group.")


class PruningSerializer(Plain):
    features = s.ListField(child=s.IntegerField(min_value=1, max_value=2**62))
    reason = s.CharField()


SERIALIZERS: dict[View, type[Report]] = {
    View.CORRELATION: CorrelationSerializer,
    View.IMPORTANCE: ImportanceSerializer,
    View.ELIMINATION: EliminationSerializer,
    View.COMPONENTS: ComponentsSerializer,
    View.CLUSTERS: RowClustersSerializer,
    View.GROUPS: GapGroupsSerializer,
}

from typing import Any

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from flockstep_explain.vocabulary import services
from flockstep_explain.vocabulary.loading import columns_by_name, entry_of, load_vocabulary
from flockstep_explain.vocabulary.readability import assess, shown_feature
from flockstep_features.models import Feature
from flockstep_features.stored.values import load_accepted
from flockstep_platform.access import member, project_for
from flockstep_platform.api.serializers import Plain, validated
from flockstep_platform.models import Column, Project, Role


def _optional(help_text: str = "") -> Any:
    return serializers.CharField(required=False, allow_blank=True, help_text=help_text)


class DictionaryEntrySerializer(Plain):
    id = serializers.IntegerField(read_only=True)
    column = serializers.CharField(read_only=True)
    label = _optional("The readable name.")
    description = _optional()
    unit = _optional()
    scale = serializers.FloatField(
        required=False, help_text="A stored number times this is in `unit`."
    )
    value_labels = serializers.DictField(child=serializers.CharField(), required=False)


class DictionaryFileSerializer(Plain):
    file = serializers.FileField()


class DictionaryImportSerializer(Plain):
    imported = serializers.ListField(child=serializers.CharField())
    skipped = serializers.ListField(child=serializers.CharField(), help_text="Unknown columns.")


class WordingSerializer(Plain):
    label = _optional("Its name in explanations.")
    unit = _optional("The unit of its output. If set, its output is shown, and never its input.")
    display = _optional("A column whose values are shown in place of the feature's.")
    concept = _optional()


class ReadabilitySerializer(Plain):
    id = serializers.IntegerField(source="feature.pk")
    name = serializers.CharField(source="term.name", help_text="As explanations show it.")
    description = serializers.CharField()
    unit = serializers.CharField(source="term.notation.unit")
    shown_by = serializers.ListField(
        source="term.shown_by",
        child=serializers.CharField(),
        help_text="The columns that give its shown value; none if that is its own output.",
    )
    concept = serializers.CharField()
    examples = serializers.ListField(child=serializers.CharField())
    named = serializers.BooleanField(help_text="It has a readable name.")
    in_real_units = serializers.BooleanField(help_text="It has a unit, or needs none.")
    meaningful = serializers.IntegerField(help_text="How many members find it meaningful.")
    unclear = serializers.IntegerField(help_text="How many don't.")
    own_opinion = serializers.BooleanField(allow_null=True)


class OpinionSerializer(Plain):
    meaningful = serializers.BooleanField(allow_null=True, help_text="Null withdraws your opinion.")


class ConceptSerializer(Plain):
    name = serializers.CharField()
    features = serializers.ListField(child=serializers.IntegerField(min_value=1, max_value=2**62))


def _entry(column: Column) -> dict[str, Any]:
    entry = entry_of(column)
    own = {name: getattr(entry, name) for name in ("label", "unit", "scale", "value_labels")}
    return {"id": column.pk, "column": column.name, "description": column.description} | own


def _readability(request: Request, feature: Feature) -> Response:
    [item] = assess(feature.project, [feature], member(request.user))
    return Response(ReadabilitySerializer(item).data)


def _concepts(project: Project) -> Response:
    concepts = load_vocabulary(project, load_accepted(project)[1]).concepts
    return Response(ConceptSerializer(concepts, many=True).data)


@extend_schema(tags=["vocabulary"])
class DataDictionary(APIView):
    parser_classes = [MultiPartParser]

    @extend_schema(responses=DictionaryEntrySerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """Every column's entry in the data dictionary."""
        columns = columns_by_name(project_for(request.user, slug))
        return Response([_entry(column) for column in columns.values()])

    @extend_schema(request=DictionaryFileSerializer, responses=DictionaryImportSerializer)
    def post(self, request: Request, slug: str) -> Response:
        """Import a dictionary. An empty cell keeps the current value. Owners only."""
        project = project_for(request.user, slug, Role.OWNER)
        body = validated(DictionaryFileSerializer, request)
        found = services.import_dictionary(project=project, **body)
        return Response({"imported": list(found.entries), "skipped": found.unknown})


@extend_schema(tags=["vocabulary"])
class DictionaryEntry(APIView):
    @extend_schema(request=DictionaryEntrySerializer, responses=DictionaryEntrySerializer)
    def patch(self, request: Request, slug: str, column_id: int) -> Response:
        """Change one column's entry. Owners only."""
        project = project_for(request.user, slug, Role.OWNER)
        column = get_object_or_404(project.columns, pk=column_id)
        services.define_column(column=column, **validated(DictionaryEntrySerializer, request))
        return Response(_entry(column))


@extend_schema(tags=["vocabulary"])
class Terms(APIView):
    @extend_schema(responses=ReadabilitySerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """How each accepted feature is shown, and how interpretable it is."""
        project = project_for(request.user, slug)
        assessed = assess(project, load_accepted(project)[1], member(request.user))
        return Response(ReadabilitySerializer(assessed, many=True).data)


@extend_schema(tags=["vocabulary"])
class FeatureWording(APIView):
    @extend_schema(responses=ReadabilitySerializer)
    def get(self, request: Request, slug: str, feature_id: int) -> Response:
        """How one feature is shown, and how interpretable it is."""
        return _readability(request, shown_feature(project_for(request.user, slug), feature_id))

    @extend_schema(request=WordingSerializer, responses=ReadabilitySerializer)
    def patch(self, request: Request, slug: str, feature_id: int) -> Response:
        """Change a feature's name, unit, display form or concept. Owners only."""
        feature = shown_feature(project_for(request.user, slug, Role.OWNER), feature_id)
        services.word_feature(feature=feature, **validated(WordingSerializer, request))
        return _readability(request, feature)


@extend_schema(tags=["vocabulary"])
class FeatureOpinion(APIView):
    @extend_schema(request=OpinionSerializer, responses=ReadabilitySerializer)
    def put(self, request: Request, slug: str, feature_id: int) -> Response:
        """Say whether you find the feature meaningful."""
        feature = shown_feature(project_for(request.user, slug), feature_id)
        body = validated(OpinionSerializer, request)
        services.give_opinion(feature=feature, member=member(request.user), **body)
        return _readability(request, feature)


@extend_schema(tags=["vocabulary"])
class Concepts(APIView):
    @extend_schema(responses=ConceptSerializer(many=True))
    def get(self, request: Request, slug: str) -> Response:
        """The concepts of the accepted set."""
        return _concepts(project_for(request.user, slug))

    @extend_schema(request=ConceptSerializer, responses=ConceptSerializer(many=True))
    def put(self, request: Request, slug: str) -> Response:
        """Set a concept's features. An empty list deletes the concept. Owners only."""
        project = project_for(request.user, slug, Role.OWNER)
        body = validated(ConceptSerializer, request)
        services.set_concept(project=project, name=body["name"], feature_ids=body["features"])
        return _concepts(project)

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from flockstep_crowd.models import Participant, Visit
from flockstep_crowd.people.moderation import erase, people_of, set_excluded
from flockstep_crowd.studies.lookup import own_study
from flockstep_platform.api.serializers import Plain, validated


class VisitSerializer(serializers.ModelSerializer[Visit]):
    class Meta:
        model = Visit
        fields = ["joined_at", "finished_at", "outcome", "answers"]


class PersonSerializer(serializers.ModelSerializer[Participant]):
    earlier_visits = VisitSerializer(many=True, help_text="For earlier studies of their panel's.")
    reasons_given = serializers.IntegerField()
    reasons_pasted = serializers.IntegerField()

    class Meta:
        model = Participant
        fields = [
            *("number", "panel_id", "joined_at", "finished_at", "outcome", "answers"),
            *("reasons_given", "reasons_pasted", "reliability", "gold_right", "gold_seen"),
            *("flags", "excluded", "earlier_visits"),
        ]


class ExclusionSerializer(Plain):
    excluded = serializers.BooleanField()


@extend_schema(tags=["studies"])
class People(APIView):
    @extend_schema(responses=PersonSerializer(many=True))
    def get(self, request: Request, slug: str, study_id: int) -> Response:
        """The participants, with their reliability and flags. Owners only."""
        people = people_of(own_study(request.user, slug, study_id))
        return Response(PersonSerializer(people, many=True).data)


@extend_schema(tags=["studies"])
class OnePerson(APIView):
    @extend_schema(request=ExclusionSerializer, responses={204: None})
    def put(self, request: Request, slug: str, study_id: int, number: int) -> Response:
        """Leave someone's answers out, or count them again. Owners only."""
        person = _person(request, slug, study_id, number)
        set_excluded(participant=person, **validated(ExclusionSerializer, request))
        return Response(status=204)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, slug: str, study_id: int, number: int) -> Response:
        """Erase a participant and everything that they gave. Owners only."""
        erase(participant=_person(request, slug, study_id, number))
        return Response(status=204)


def _person(request: Request, slug: str, study_id: int, number: int) -> Participant:
    people = own_study(request.user, slug, study_id).participants
    return get_object_or_404(people, number=number, preview=False)

"""The participant's API. Their page is a client of it."""

import json
from typing import Any, cast
from uuid import UUID

from django.db import InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404
from django.utils import translation
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from drf_spectacular.utils import extend_schema
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import APIException, AuthenticationFailed
from rest_framework.permissions import AllowAny, BasePermission
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from flockstep_crowd.models import Participant, Study
from flockstep_crowd.participants.answering import answer, undo
from flockstep_crowd.participants.handout import leave
from flockstep_crowd.participants.screens import desk_of
from flockstep_crowd.people.joining import join, limit_joining, participant_of, token_of
from flockstep_crowd.serializers.participants import (
    DeskSerializer,
    JoinSerializer,
    ParticipantTokenSerializer,
    ReplySerializer,
    WelcomeSerializer,
)
from flockstep_crowd.studies.reply import Reply
from flockstep_platform.api.serializers import validated

UNKNOWN = "This participant is unknown. Join the study again."
_REPLY = ReplySerializer()  # made once: copying its fields is a tenth of an answer's work


class ParticipantToken(TokenAuthentication):
    keyword = "Participant"

    def authenticate_credentials(self, key: str) -> tuple[None, Participant]:
        participant = participant_of(key)
        if participant is None:
            raise AuthenticationFailed(UNKNOWN)
        translation.activate(participant.study.language)
        return None, participant


class ParticipantTokenScheme(OpenApiAuthenticationExtension):  # type: ignore[no-untyped-call]
    target_class = ParticipantToken
    name = "participant"

    def get_security_definition(self, auto_schema: Any) -> dict[str, str]:
        about = "`Participant TOKEN`, with the token that joining gave."
        return {"type": "apiKey", "in": "header", "name": "Authorization", "description": about}


class HasJoined(BasePermission):
    def has_permission(self, request: Request, view: APIView) -> bool:
        return isinstance(request.auth, Participant)


class TranslatedView(APIView):
    """It switches to the study's language, and switches back after the request."""

    def dispatch(self, request: HttpRequest, *args: Any, **kwargs: Any) -> HttpResponseBase:
        try:
            return super().dispatch(request, *args, **kwargs)
        finally:
            translation.deactivate()


@extend_schema(tags=["participants"])
class Join(TranslatedView):
    authentication_classes = []
    permission_classes = [AllowAny]

    @extend_schema(responses=WelcomeSerializer)
    def get(self, request: Request, key: str) -> Response:
        """What people read before they join. `key` is the end of the study's link."""
        return Response(WelcomeSerializer(get_object_or_404(Study, key=key, simulated=False)).data)

    @extend_schema(request=JoinSerializer, responses={201: ParticipantTokenSerializer})
    def post(self, request: Request, key: str) -> Response:
        """Join the study."""
        study = get_object_or_404(Study, key=key, simulated=False)
        translation.activate(study.language)
        limit_joining(request, study)
        participant = join(study=study, **validated(JoinSerializer, request))
        return Response({"token": token_of(participant)}, status=201)


class ParticipantView(TranslatedView):
    authentication_classes = [ParticipantToken]
    permission_classes = [HasJoined]

    @property
    def participant(self) -> Participant:
        return cast(Participant, self.request.auth)

    def handle_exception(self, exc: Exception) -> Response:
        """Someone who is erased in mid-request, or whose project is, can fail at any step."""
        if (
            not isinstance(exc, APIException | InterfaceError | OperationalError)
            and self._is_erased()
        ):
            exc = AuthenticationFailed(UNKNOWN)
        return super().handle_exception(exc)

    def _is_erased(self) -> bool:
        person = self.request.auth
        return isinstance(person, Participant) and not Participant.objects.filter(pk=person.pk)

    def desk(self, correct: bool | None = None) -> HttpResponse:
        desk = desk_of(self.participant, correct=correct)
        body = json.dumps(desk, default=vars, ensure_ascii=False)  # `asdict` would cost far more
        return HttpResponse(body, content_type="application/json")


@extend_schema(tags=["participants"])
class Work(ParticipantView):
    @extend_schema(request=None, responses=DeskSerializer)
    def post(self, request: Request) -> HttpResponse:
        """Take some tasks. Until they are answered, asking again gives the same ones."""
        return self.desk()


@extend_schema(tags=["participants"])
class TaskAnswer(ParticipantView):
    @extend_schema(request=ReplySerializer, responses=DeskSerializer)
    def put(self, request: Request, key: UUID) -> HttpResponse:
        """Answer, skip or report a task, and take the next. Sending it twice saves it once."""
        reply = Reply(**_REPLY.run_validation(request.data))
        return self.desk(answer(participant=self.participant, key=key, reply=reply))

    @extend_schema(responses={200: DeskSerializer})
    def delete(self, request: Request, key: UUID) -> HttpResponse:
        """Undo the answer to a labelling task, which becomes the current task again."""
        undo(participant=self.participant, key=key)
        return self.desk()


@extend_schema(tags=["participants"])
class Leave(ParticipantView):
    @extend_schema(request=None, responses=DeskSerializer)
    def post(self, request: Request) -> HttpResponse:
        """Finish instead of waiting for more work, and get the panel's code."""
        leave(participant=self.participant)
        return self.desk()

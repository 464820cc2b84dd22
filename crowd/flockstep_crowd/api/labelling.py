from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from flockstep_crowd.labelling.questions import (
    NewQuestion,
    ask_questions,
    change_question,
    reword,
    set_gold,
)
from flockstep_crowd.labelling.story import reasons_behind, warnings_for
from flockstep_crowd.serializers.labelling import (
    GoldSerializer,
    NewQuestionsSerializer,
    QuestionChangeSerializer,
    QuestionProgressSerializer,
    QuestionSerializer,
    QuestionStorySerializer,
    VersionSerializer,
)
from flockstep_crowd.studies.lookup import own_study, question_for, study_for
from flockstep_crowd.studies.progress import question_progress
from flockstep_platform.api.serializers import validated
from flockstep_platform.models import Role

in_questions = extend_schema(tags=["questions"])


@in_questions
class Questions(APIView):
    @extend_schema(responses=QuestionProgressSerializer(many=True))
    def get(self, request: Request, slug: str, study_id: int) -> Response:
        """The study's questions, with their progress, agreement and pilot."""
        questions = question_progress(study_for(request.user, slug, study_id))
        return Response(QuestionProgressSerializer(questions, many=True).data)

    @extend_schema(request=NewQuestionsSerializer, responses={201: QuestionSerializer(many=True)})
    def post(self, request: Request, slug: str, study_id: int) -> Response:
        """Ask these questions, and by default move everyone on to labelling. Owners only."""
        study = own_study(request.user, slug, study_id)
        sent = validated(NewQuestionsSerializer, request)
        new = [NewQuestion(**question) for question in sent.pop("questions")]
        asked = ask_questions(study=study, questions=new, **sent)
        return Response(QuestionSerializer(asked, many=True).data, status=201)


@in_questions
class OneQuestion(APIView):
    @extend_schema(responses=QuestionStorySerializer, operation_id="question_story")
    def get(self, request: Request, slug: str, study_id: int, question_id: int) -> Response:
        """A question, with the reasons that gave rise to it."""
        question = question_for(request.user, slug, study_id, question_id, Role.CONTRIBUTOR)
        reasons = [reason.text for reason in reasons_behind(question)]
        story = {"question": question, "warnings": warnings_for(question), "reasons": reasons}
        return Response(QuestionStorySerializer(story).data)

    @extend_schema(request=QuestionChangeSerializer, responses=QuestionSerializer)
    def patch(self, request: Request, slug: str, study_id: int, question_id: int) -> Response:
        """Drop or resume it; have its stand-in answer for unlabelled items. Owners only."""
        question = question_for(request.user, slug, study_id, question_id)
        change_question(question=question, **validated(QuestionChangeSerializer, request))
        return Response(QuestionSerializer(question).data)


@in_questions
class Versions(APIView):
    @extend_schema(request=VersionSerializer, responses={201: QuestionSerializer})
    def post(self, request: Request, slug: str, study_id: int, question_id: int) -> Response:
        """Reword the question. The new version is labelled afresh. Owners only."""
        question = question_for(request.user, slug, study_id, question_id)
        new = reword(question=question, **validated(VersionSerializer, request))
        return Response(QuestionSerializer(new).data, status=201)


@in_questions
class Gold(APIView):
    @extend_schema(request=GoldSerializer, responses={204: None})
    def put(
        self, request: Request, slug: str, study_id: int, question_id: int, row: int
    ) -> Response:
        """Fix the right answer for one item, to test people against. Owners only."""
        question = question_for(request.user, slug, study_id, question_id)
        set_gold(question=question, row=row, **validated(GoldSerializer, request))
        return Response(status=204)

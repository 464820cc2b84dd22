from typing import Any

from rest_framework import serializers
from rest_framework.request import Request

from flockstep.tables.schema import DATE_ORDERS, DECIMAL_MARKS, Task
from flockstep_platform.access import role_in
from flockstep_platform.accounts.invitations import DEFAULT_DAYS, MAX_DAYS
from flockstep_platform.advice import for_api
from flockstep_platform.models import Invitation, Job, Membership, Project, Role
from flockstep_platform.projects.settings import MAX_DESCRIPTION

Plain = serializers.Serializer[Any]


def validated(serializer: type[Plain], request: Request) -> dict[str, Any]:
    """Return the validated request body. An invalid body is a 400 that names the bad fields."""
    body = serializer(data=request.data)
    body.is_valid(raise_exception=True)
    return dict(body.validated_data)


class MessageField(serializers.CharField):
    """A stored message or note, with its command-line options renamed to the API's fields."""

    def to_representation(self, value: str) -> str:
        return for_api(value)


class JobSerializer(serializers.ModelSerializer[Job]):
    message = MessageField(read_only=True)

    class Meta:
        model = Job
        fields = ["id", "kind", "title", "status", "progress", "message", "result", "created_at"]


class ProjectSerializer(serializers.ModelSerializer[Project]):
    notes = serializers.SerializerMethodField(help_text="Empty, except for owners.")

    class Meta:
        model = Project
        fields = [
            "slug",
            "name",
            "description",
            "target",
            "task",
            "classes",
            "group_column",
            "time_column",
            "n_rows",
            "n_labelled",
            "n_holdout",
            "n_folds",
            "version",
            "notes",
        ]

    def get_notes(self, project: Project) -> list[str]:
        """Only owners see notes, which may quote cells of the holdout or of excluded columns."""
        is_owner = role_in(self.context["user"], project) == Role.OWNER
        return list(map(for_api, project.notes)) if is_owner else []


class ProjectChangeSerializer(Plain):
    description = serializers.CharField(allow_blank=True, max_length=MAX_DESCRIPTION)


class SpellingSerializer(Plain):
    """Options for dates and numbers that can be read in more than one way."""

    date_order = serializers.ChoiceField(DATE_ORDERS, default="")
    decimal = serializers.ChoiceField(DECIMAL_MARKS, default="")


class TableFileSerializer(SpellingSerializer):
    """A table file, with the options that say how to read it."""

    file = serializers.FileField()
    encoding = serializers.CharField(default="")
    sheet = serializers.CharField(default="")
    header_row = serializers.CharField(default="", help_text="Counted from 1.")


class NewProjectSerializer(TableFileSerializer):
    """The options of `flockstep create`."""

    name = serializers.CharField()
    target = serializers.CharField()
    id = serializers.CharField(required=False)
    group = serializers.CharField(required=False)
    time = serializers.CharField(required=False)
    exclude = serializers.ListField(child=serializers.CharField(), required=False)
    baseline = serializers.ListField(
        child=serializers.CharField(allow_blank=True),
        required=False,
        help_text="Leave it out for every usable column; send one empty value for none.",
    )
    task = serializers.ChoiceField([task.value for task in Task], required=False)
    positive = serializers.CharField(required=False)
    type = serializers.ListField(
        child=serializers.CharField(), default=list, help_text="Each like `zip=category`."
    )


class MemberSerializer(serializers.ModelSerializer[Membership]):
    username = serializers.CharField(source="user.username", read_only=True)

    class Meta:
        model = Membership
        fields = ["id", "username", "role"]


class InvitationSerializer(serializers.ModelSerializer[Invitation]):
    class Meta:
        model = Invitation
        fields = ["id", "role", "reusable", "expires_at"]


class NewInvitationSerializer(Plain):
    role = serializers.ChoiceField(Role.choices, default=Role.CONTRIBUTOR)
    days = serializers.IntegerField(min_value=1, max_value=MAX_DAYS, default=DEFAULT_DAYS)
    reusable = serializers.BooleanField(default=False)


class LinkSerializer(Plain):
    url = serializers.URLField()

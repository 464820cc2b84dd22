"""What members write about features and columns."""

from flockstep.errors import InputError
from flockstep_features.models import Comment, Feature
from flockstep_platform.models import Column, User

MAX_LENGTH = 5000


def add_comment(*, feature: Feature, author: User, text: str) -> Comment:
    if not text.strip():
        raise InputError("The comment is empty.")
    return Comment.objects.create(feature=feature, author=author, text=within_limit(text))


def describe_column(*, column: Column, description: str) -> None:
    column.description = within_limit(description)
    column.save(update_fields=["description"])
    column.features.filter(baseline=True).update(description=column.description)


def within_limit(text: str) -> str:
    if len(text) > MAX_LENGTH:
        raise InputError(f"That is over the limit of {MAX_LENGTH:,} characters.")
    return text.strip()

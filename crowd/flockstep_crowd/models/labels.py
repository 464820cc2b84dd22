from typing import TYPE_CHECKING, Any

from django.db import models
from django.urls import reverse

from flockstep.tables.schema import Kind
from flockstep_crowd.models.reasons import Cluster
from flockstep_crowd.models.studies import Participant, Study
from flockstep_crowd.models.tasks import Task
from flockstep_features.models import Feature
from flockstep_platform.models import Column

if TYPE_CHECKING:
    import pandas as pd

MAX_OPTIONS = 8
OPTION_ANSWERS = [str(number) for number in range(1, MAX_OPTIONS + 1)]


class Answer(models.TextChoices):
    """A choice question has the numbers of its options, from "1", in place of yes and no."""

    YES = "yes"
    NO = "no"
    UNSURE = "unsure", "Can't tell"


ALL_ANSWERS = [*Answer.values, *OPTION_ANSWERS]


class Question(models.Model):
    """One version of a question. Its text and options never change, once it is asked."""

    class Status(models.TextChoices):
        ASKED = "asked"
        DROPPED = "dropped"
        REWORDED = "reworded"

    study = models.ForeignKey(Study, on_delete=models.CASCADE, related_name="questions")
    cluster = models.ForeignKey(
        Cluster, on_delete=models.SET_NULL, null=True, related_name="questions"
    )
    text = models.TextField()
    options = models.JSONField(default=list)  # the texts to choose from; none for yes or no
    version = models.PositiveIntegerField(default=1)
    previous = models.OneToOneField(
        "self", on_delete=models.SET_NULL, null=True, related_name="successor"
    )
    status = models.CharField(max_length=20, choices=Status, default=Status.ASKED)

    summary = models.JSONField(default=dict)  # of the last tally
    column = models.ForeignKey(Column, on_delete=models.SET_NULL, null=True, related_name="+")
    published_labels = models.PositiveIntegerField(default=0)  # labels when the column was saved

    stand_in = models.JSONField(default=dict)  # its quality, from the last analysis
    stand_in_file = models.CharField(max_length=200, blank=True)  # empty unless it is good enough
    use_stand_in = models.BooleanField(default=False)

    model_only = models.BooleanField(default=False)  # a model answers it, and nobody is asked
    # A reader's answers: its `model`, the `file` of chances, whether a release could ask it too
    # (`portable`), the `bias` to add to their log-odds, and any `problem` that stopped it.
    reading = models.JSONField(default=dict)
    record = models.JSONField(default=dict)  # how well the stand-in votes, from the last tally
    unlikely = models.BooleanField(default=False)  # unlikely to help, so it is labelled last

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text

    def get_absolute_url(self) -> str:
        return reverse("question", args=[self.study.project.slug, self.study_id, self.pk])

    @property
    def is_model_labelled(self) -> bool:
        """Whether a model gave any of its answers, as of the last tally."""
        in_use = self.use_stand_in and self.stand_in_file
        return bool(self.model_only or in_use or self.summary.get("model_labelled"))

    @property
    def feature(self) -> Feature | None:
        return next(iter(self.column.features.all()), None) if self.column else None

    @property
    def answers(self) -> list[str]:
        """The possible answers, as they are stored. "Can't tell" is the last."""
        return [*self.values, Answer.UNSURE.value]

    @property
    def values(self) -> dict[str, Any]:
        """What each answer becomes in the question's column. "Can't tell" becomes nothing."""
        if self.options:
            return dict(zip(OPTION_ANSWERS, self.options, strict=False))
        return {Answer.YES.value: True, Answer.NO.value: False}

    @property
    def labels(self) -> dict[str, str]:
        """Each answer's text on the pages."""
        if self.options:
            return {**self.values, Answer.UNSURE.value: str(Answer.UNSURE.label)}
        return {answer.value: str(answer.label) for answer in Answer}

    @property
    def kind(self) -> Kind:
        return Kind.CATEGORY if self.options else Kind.BOOLEAN

    def written(self, answer: str) -> str:
        """An answer as exports give it: yes, no, unsure, or an option's text."""
        return str(self.values.get(answer, answer)) if self.options else answer

    def column_of(self, answers: "pd.Series[Any]") -> "pd.Series[Any]":
        """The column's values for these answers. Anything but a definite answer is unknown."""
        return answers.astype(object).map(self.values).astype("str" if self.options else "boolean")


class Slot(models.Model):
    """One question about one item. Slots are handed out by `tier`, and then by `order`."""

    PILOT = 0
    UNCOVERED = 1  # nobody has answered yet
    DOUBTFUL = 2  # up to 12: the clearer an item's answer, the higher its tier
    UNLIKELY = 50
    SETTLED = 99

    study = models.ForeignKey(Study, on_delete=models.CASCADE, related_name="slots", db_index=False)
    question = models.ForeignKey(
        Question, on_delete=models.CASCADE, related_name="slots", db_index=False
    )
    row = models.PositiveIntegerField()
    order = models.PositiveIntegerField()  # random, and the same for every question
    tier = models.PositiveSmallIntegerField()
    leased_until = models.DateTimeField(null=True)
    changes = models.PositiveIntegerField(default=0)  # so that a tally can detect a newer write
    votes = models.PositiveSmallIntegerField(default=0)  # the labels that count
    skips = models.SmallIntegerField(default=0)
    gold = models.CharField(max_length=10, blank=True)

    # The stand-in's vote: each answer's probability, and the answer if it may answer alone.
    model_chances = models.JSONField(default=dict)
    model_answer = models.CharField(max_length=100, blank=True)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "row"], name="one_slot")]
        indexes = [
            models.Index(fields=["study", "tier", "order"]),
            models.Index(fields=["question", "tier", "order"]),
            models.Index(fields=["question", "gold"]),
        ]

    def __str__(self) -> str:
        return f"Row {self.row}"


class LabelQuerySet(models.QuerySet["Label"]):
    def given(self) -> "LabelQuerySet":
        return self.exclude(answer="").filter(participant__preview=False)

    def counted(self) -> "LabelQuerySet":
        return self.given().filter(participant__excluded=False)


class Label(models.Model):
    """One person's answer for a slot. It is blank from hand-out until answered, or if skipped."""

    slot = models.ForeignKey(Slot, on_delete=models.CASCADE, related_name="labels", db_index=False)
    participant = models.ForeignKey(Participant, on_delete=models.CASCADE, related_name="labels")
    task = models.ForeignKey(Task, on_delete=models.CASCADE, related_name="labels")
    answer = models.CharField(max_length=10, blank=True)
    seconds = models.FloatField(null=True)

    objects = LabelQuerySet.as_manager()

    class Meta:
        constraints = [models.UniqueConstraint(fields=["slot", "participant"], name="one_label")]

    def __str__(self) -> str:
        return self.answer

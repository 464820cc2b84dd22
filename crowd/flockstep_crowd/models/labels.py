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
    """One version of a question. Its text and options never change: answers are to these words."""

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
    published_labels = models.PositiveIntegerField(default=0)  # those behind the column's values

    stand_in = models.JSONField(default=dict)  # its quality, from the last analysis
    stand_in_file = models.CharField(max_length=200, blank=True)  # empty unless it is good enough
    use_stand_in = models.BooleanField(default=False)

    model_only = models.BooleanField(default=False)  # a model answers it, and nobody is asked
    # A reader's answers: its `model`, the `file` of chances, whether a release could ask it too
    # (`portable`), and any `problem` that stopped it.
    reading = models.JSONField(default=dict)
    record = models.JSONField(default=dict)  # of the stand-in as a voter, from the last tally
    unlikely = models.BooleanField(default=False)  # to help, so its items wait for the others'

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.text

    def get_absolute_url(self) -> str:
        return reverse("question", args=[self.study.project.slug, self.study_id, self.pk])

    @property
    def is_model_labelled(self) -> bool:
        """Wholly or in part, as of the last tally."""
        in_use = self.use_stand_in and self.stand_in_file
        return bool(self.model_only or in_use or self.summary.get("model_labelled"))

    @property
    def feature(self) -> Feature | None:
        return next(iter(self.column.features.all()), None) if self.column else None

    @property
    def answers(self) -> list[str]:
        """All that can be given, as they are stored. "Can't tell" is the last."""
        return [*self.values, Answer.UNSURE.value]

    @property
    def values(self) -> dict[str, Any]:
        """What each answer becomes in the question's column. "Can't tell" becomes nothing."""
        if self.options:
            return dict(zip(OPTION_ANSWERS, self.options, strict=False))
        return {Answer.YES.value: True, Answer.NO.value: False}

    @property
    def labels(self) -> dict[str, str]:
        """Each answer as members read it."""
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
    """One question about one item, and its place in the queue: by tier, then by order."""

    PILOT = 0
    UNCOVERED = 1
    DOUBTFUL = 2  # and upwards, as doubt falls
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
    changes = models.PositiveIntegerField(default=0)  # lets a tally see that it is out of date
    votes = models.PositiveSmallIntegerField(default=0)  # the labels that count
    skips = models.SmallIntegerField(default=0)
    gold = models.CharField(max_length=10, blank=True)

    # From the last tally, so older than `votes`: to show them, use `count_labels`.
    # Empty: nobody has answered, or the labels leave it unresolved.
    answer = models.CharField(max_length=10, blank=True)
    confidence = models.FloatField(null=True)
    # The stand-in's vote: its chance for each answer, and its answer if it is sure enough alone.
    model_chances = models.JSONField(default=dict)
    model_answer = models.CharField(max_length=100, blank=True)

    modelled = False  # set by a count, where `answer` is the stand-in's

    class Meta:
        constraints = [models.UniqueConstraint(fields=["question", "row"], name="one_slot")]
        indexes = [
            models.Index(fields=["study", "tier", "order"]),
            models.Index(fields=["question", "tier", "order"]),
            models.Index(fields=["question", "gold"]),
        ]

    def __str__(self) -> str:
        return f"Row {self.row}"

    @property
    def is_answered(self) -> bool:
        return bool(self.votes or self.gold)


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

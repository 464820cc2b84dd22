import secrets
from typing import TYPE_CHECKING

from django.core.validators import MaxValueValidator, MinValueValidator, RegexValidator
from django.db import models
from django.urls import reverse
from django.utils import timezone

from flockstep.embedding_models import text_model_name
from flockstep_crowd.languages import language_choices
from flockstep_platform.models import Job, Project, User

if TYPE_CHECKING:
    from flockstep_crowd.models.tasks import Task

MAX_ITEMS = 10_000


def new_key() -> str:
    """Short enough to type from a slide, and without letters that look alike."""
    return "".join(secrets.choice("abcdefghjkmnpqrstuvwxyz23456789") for _ in range(12))


def _between(low: int, high: int) -> list[MinValueValidator | MaxValueValidator]:
    return [MinValueValidator(low), MaxValueValidator(high)]


class Stage(models.TextChoices):
    COMPARE = "compare"
    NAME = "name"
    LABEL = "label"


class Study(models.Model):
    """A crowd's work on one project. Participants join it by one link."""

    class Status(models.TextChoices):
        OPEN = "open"
        PAUSED = "paused"
        FINISHED = "finished"

    project = models.ForeignKey(Project, on_delete=models.CASCADE, related_name="studies")
    owner = models.ForeignKey(User, on_delete=models.SET_NULL, null=True, related_name="+")
    key = models.CharField(max_length=20, unique=True, default=new_key)
    simulated = models.BooleanField(default=False)
    status = models.CharField(max_length=20, choices=Status, default=Status.OPEN)
    stage = models.CharField(max_length=20, choices=Stage, default=Stage.COMPARE)
    created_at = models.DateTimeField(auto_now_add=True)

    name = models.CharField(max_length=100, help_text="Participants see it.")
    columns = models.JSONField(default=list, help_text="The columns that participants see.")
    language = models.CharField(
        max_length=20,
        choices=language_choices,
        default="en",
        help_text="Of the buttons and messages that participants see. All but English are "
        "machine-translated. Write the texts below and your questions in it too.",
    )
    instructions = models.TextField(
        blank=True, max_length=5000, help_text="Shown before people start."
    )
    consent = models.TextField(
        "consent text", blank=True, max_length=10_000, help_text="People must agree to it to join."
    )
    pairs_each = models.PositiveSmallIntegerField(
        "comparisons per person",
        default=6,
        validators=_between(1, 100),
        help_text="In each round.",
    )
    max_items = models.PositiveIntegerField(
        "items to label",
        default=2000,
        validators=_between(1, MAX_ITEMS),
        help_text="They are drawn at random. Rows that the project gains later add their share.",
    )
    max_votes = models.PositiveSmallIntegerField(
        "answers per item",
        default=7,
        validators=_between(1, 15),
        help_text="At most. Two that agree usually settle an item.",
    )
    machine_votes = models.BooleanField(
        "a model votes too",
        default=True,
        help_text="It learns from people, who are then asked only where it is in doubt, and to "
        "check it. Its answers are marked as model-labelled. Untick it for people alone.",
    )
    stop_early = models.BooleanField(
        "put unlikely questions last",
        default=True,
        help_text="A question that is unlikely to help waits until the others are answered.",
    )
    grid = models.BooleanField("label pictures six at a time", default=False)
    budget = models.PositiveIntegerField(
        null=True,
        blank=True,
        validators=_between(1, 10**9),
        help_text="The answers that you can afford in all. Empty: no limit.",
    )
    quota = models.PositiveIntegerField(
        "answers per person",
        null=True,
        blank=True,
        validators=_between(1, 10**6),
        help_text="People are finished after this many. Empty: when the work runs out.",
    )

    use_endpoint = models.BooleanField(
        "use the language model",
        default=False,
        help_text="It suggests wordings on the board. Where a model votes too, it is one more "
        "voter, weighed by its record against people. Its answers are marked as model-labelled.",
    )
    endpoint_cap = models.PositiveIntegerField(
        "calls to the language model",
        null=True,
        blank=True,
        validators=_between(1, 10**9),
        help_text="At most, in all. Empty: as many as the server allows.",
    )
    endpoint_calls = models.PositiveIntegerField(default=0)  # so far, failed ones too

    id_parameter = models.CharField(
        max_length=50,
        blank=True,
        validators=[RegexValidator(r"^[A-Za-z0-9_.-]+\Z", "Use letters, digits and _ . - only.")],
        help_text="The part of the link that holds a person's id. On Prolific: PROLIFIC_PID.",
    )
    completion_code = models.CharField(max_length=100, blank=True)
    completion_url = models.CharField(
        "return address",
        max_length=500,
        blank=True,
        help_text="Such as https://app.prolific.com/submissions/complete?cc={code}. "
        "{code} and {id} are filled in.",
    )
    no_work_code = models.CharField("code when no work is left", max_length=100, blank=True)
    no_work_url = models.CharField(
        "return address when no work is left",
        max_length=500,
        blank=True,
        help_text="Empty: the return address above, with the code for no work.",
    )

    extra_items = models.PositiveIntegerField(default=0)  # beyond `max_items`, for rows added later
    sampled_splits = models.CharField(max_length=200, blank=True)  # `splits_file` at the last draw
    hidden_rows = models.JSONField(default=list)  # reported items that the owner has withdrawn

    # Counters, so that handing out a task never counts answers.
    joined = models.PositiveIntegerField(default=0)
    spent = models.PositiveIntegerField(default=0)  # answers of every kind
    # A full tally updates every feature. An interim one updates those whose labels have doubled.
    untallied = models.PositiveIntegerField(default=0)  # labels since the last full tally
    spent_at_tally = models.PositiveIntegerField(default=0)
    full_tallies_asked = models.PositiveIntegerField(default=0)
    full_tallies_done = models.PositiveIntegerField(default=0)

    report = models.JSONField(default=dict)  # of the last analysis
    text_model = models.TextField(default=text_model_name)  # the one that it was made with
    embeddings = models.JSONField(default=dict)  # stored files, by model and column
    # The embeddings that voting stand-ins learn from: a `file`, or the `problem` that prevented it.
    vectors = models.JSONField(default=dict)
    analysis_job = models.ForeignKey(Job, on_delete=models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["-pk"]

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.project.slug, self.pk])

    @property
    def join_path(self) -> str:
        return reverse("join", args=[self.key])

    @property
    def sample_size(self) -> int:
        return self.max_items + self.extra_items

    @property
    def credit(self) -> str:
        return f"Simulated crowd: {self.name}" if self.simulated else self.name

    @property
    def embedding_model(self) -> str:
        """For its phrases and texts. The server's own setting, if it has one, comes first."""
        return text_model_name(self.text_model)

    @property
    def uses_panel(self) -> bool:
        return bool(self.id_parameter or self.completion_code or self.completion_url)

    @property
    def codes(self) -> dict[str, str]:
        """The completion codes and return addresses for a paid panel."""
        names = ("completion_code", "completion_url", "no_work_code", "no_work_url")
        return {name: getattr(self, name) for name in names}

    def leased_tasks(self) -> "models.QuerySet[Task]":
        """The tasks that are still reserved for the people who took them."""
        return self.tasks.filter(leased_until__gt=timezone.now())

    def current_round(self) -> "Round":
        return self.rounds.latest("number")


class Round(models.Model):
    """One pass of comparing items and writing questions. Its `rows` don't limit labelling."""

    study = models.ForeignKey(Study, on_delete=models.CASCADE, related_name="rounds")
    number = models.PositiveSmallIntegerField()
    focus = models.TextField(blank=True)  # describes `rows`; empty for all development rows
    rows = models.JSONField(default=list)
    pairs_drawn = models.PositiveIntegerField(default=0)
    edits = models.PositiveIntegerField(default=0)  # rises with every change to its board
    thing = models.JSONField(default=list)  # the words for the item itself, by the last sorting
    sorting_job = models.ForeignKey(Job, on_delete=models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ["number"]
        constraints = [models.UniqueConstraint(fields=["study", "number"], name="one_round")]

    def __str__(self) -> str:
        return f"Round {self.number}"


class Participant(models.Model):
    """Someone who joined by the link. Everything that they gave is deleted with them."""

    class Outcome(models.TextChoices):
        COMPLETED = "completed"
        NO_WORK = "no work"

    study = models.ForeignKey(Study, on_delete=models.CASCADE, related_name="participants")
    number = models.PositiveIntegerField()
    panel_id = models.CharField(max_length=200, blank=True)
    preview = models.BooleanField(default=False)  # the owner, trying the study out
    excluded = models.BooleanField(default=False)
    answered_at = models.DateTimeField(null=True)
    answers = models.PositiveIntegerField(default=0)

    # Their latest visit. A panel pays for each visit separately.
    parameters = models.JSONField(default=dict)  # the rest of a panel's entry link
    joined_at = models.DateTimeField(auto_now_add=True)  # also when they consented
    finished_at = models.DateTimeField(null=True)
    outcome = models.CharField(max_length=20, choices=Outcome, blank=True)
    codes = models.JSONField(default=dict)  # the study's, when they finished
    earlier_answers = models.PositiveIntegerField(default=0)  # given before this visit

    # People stay with one question for a run of items, since switching causes mistakes.
    run_question = models.ForeignKey(
        "crowd.Question", on_delete=models.SET_NULL, null=True, related_name="+"
    )
    run_length = models.PositiveIntegerField(default=0)

    # From the last tally.
    reliability = models.FloatField(null=True)
    gold_right = models.PositiveIntegerField(default=0)
    gold_seen = models.PositiveIntegerField(default=0)
    flags = models.JSONField(default=list)  # each with a `kind` and a `reason`

    class Meta:
        ordering = ["number"]
        constraints = [
            models.UniqueConstraint(
                fields=["study", "panel_id"], condition=~models.Q(panel_id=""), name="one_panel_id"
            )
        ]

    def __str__(self) -> str:
        return f"{'Simulated person' if self.study.simulated else 'Person'} {self.number}"

    @property
    def answers_this_visit(self) -> int:
        return self.answers - self.earlier_answers


class Visit(models.Model):
    """An earlier visit of a participant whom their paid panel has sent here again."""

    participant = models.ForeignKey(
        Participant, on_delete=models.CASCADE, related_name="earlier_visits"
    )
    parameters = models.JSONField(default=dict)
    joined_at = models.DateTimeField()
    finished_at = models.DateTimeField(null=True)
    outcome = models.CharField(max_length=20, choices=Participant.Outcome, blank=True)
    answers = models.PositiveIntegerField()

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return f"Visit of {self.joined_at:%Y-%m-%d}"

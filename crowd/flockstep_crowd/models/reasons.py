from django.db import models

from flockstep_crowd.models.studies import Participant, Round
from flockstep_crowd.models.tasks import Task


class Reason(models.Model):
    """A guess at which of two items is which, and why, exactly as it was written."""

    task = models.OneToOneField(Task, on_delete=models.CASCADE)
    round = models.ForeignKey(Round, on_delete=models.CASCADE, related_name="reasons")
    participant = models.ForeignKey(Participant, on_delete=models.CASCADE, related_name="reasons")
    chosen_row = models.PositiveIntegerField()
    other_row = models.PositiveIntegerField()
    correct = models.BooleanField()
    text = models.TextField()
    pasted = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.text


class ReasonFile(models.Model):
    """Reasons that were collected elsewhere, and imported together."""

    round = models.ForeignKey(Round, on_delete=models.CASCADE, related_name="reason_files")
    name = models.TextField()
    digest = models.CharField(max_length=64)  # of the reasons, so that none comes in twice

    class Meta:
        ordering = ["pk"]

    def __str__(self) -> str:
        return self.name


class ImportedReason(models.Model):
    """It has no pair of items, so it appears on the board but not in the study's results."""

    file = models.ForeignKey(ReasonFile, on_delete=models.CASCADE, related_name="reasons")
    text = models.TextField()
    writer = models.PositiveIntegerField(null=True)  # a number within the file; no name is kept
    item_class = models.TextField(blank=True)  # of the item that it describes
    correct = models.BooleanField(null=True)

    def __str__(self) -> str:
        return self.text


class Cluster(models.Model):
    """Phrases that say one thing. Its title is its most central phrase."""

    round = models.ForeignKey(Round, on_delete=models.CASCADE, related_name="clusters")
    kept = models.BooleanField(default=False)  # edited or in use, so grouping again keeps it
    discarded = models.BooleanField(default=False)
    correction = models.TextField(blank=True)  # the question as the owner typed it
    options = models.JSONField(default=list)  # of the correction, if it is a choice question
    ticked = models.BooleanField(null=True)  # whether to ask it; None until the owner says
    worth = models.JSONField(default=dict)  # its question's likely worth, estimated by a reader
    # A language model's wording: its `text`, the `model`, and the ids of the `phrases` sent.
    suggestion = models.JSONField(default=dict)

    def __str__(self) -> str:
        return f"Cluster {self.pk}"


class Phrase(models.Model):
    """A part of a reason, or an idea that the owner added."""

    round = models.ForeignKey(Round, on_delete=models.CASCADE, related_name="phrases")
    reason = models.ForeignKey(Reason, on_delete=models.CASCADE, null=True, related_name="phrases")
    imported = models.ForeignKey(
        ImportedReason, on_delete=models.CASCADE, null=True, related_name="phrases"
    )
    participant = models.ForeignKey(Participant, on_delete=models.CASCADE, null=True)
    text = models.TextField()
    about_chosen = models.BooleanField(null=True)  # False: about the pair's other item
    cluster = models.ForeignKey(
        Cluster, on_delete=models.SET_NULL, null=True, related_name="phrases"
    )
    pinned = models.BooleanField(default=False)  # the owner put it where it is
    discarded = models.BooleanField(default=False)

    # From the last sorting; a phrase that came later has no place on the map yet.
    centrality = models.FloatField(default=0)
    x = models.FloatField(null=True)
    y = models.FloatField(null=True)

    def __str__(self) -> str:
        return self.text


class PhraseVector(models.Model):
    """A phrase's embedding, which is deleted with the phrase."""

    phrase = models.OneToOneField(Phrase, on_delete=models.CASCADE, primary_key=True)
    key = models.CharField(max_length=32)  # a hash of the model's name and the embedded text
    vector = models.BinaryField()

    def __str__(self) -> str:
        return f"Vector of {self.phrase}"


class Wording(models.Model):
    """A question proposed for a cluster. A draft that quotes a phrase belongs to its writer."""

    cluster = models.ForeignKey(Cluster, on_delete=models.CASCADE, related_name="wordings")
    participant = models.ForeignKey(Participant, on_delete=models.CASCADE, null=True)
    text = models.TextField()
    options = models.JSONField(default=list)  # of a choice question
    is_draft = models.BooleanField(default=False)

    def __str__(self) -> str:
        return self.text

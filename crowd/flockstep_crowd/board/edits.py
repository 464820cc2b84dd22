"""The owner's changes to a board. Grouping again never changes a cluster that was edited."""

from collections.abc import Iterable, Sequence
from typing import Literal

from django.db.models import F

from flockstep.errors import InputError
from flockstep_crowd.job_kinds import SORT
from flockstep_crowd.locks import changing
from flockstep_crowd.models import Cluster, Phrase, Round, Task
from flockstep_crowd.studies.readers import request_estimates
from flockstep_platform.db.locks import writing
from flockstep_platform.models import Job

MAX_PHRASE_LENGTH = 200
PILES = ("new", "unsorted", "discarded")
Destination = int | Literal["new", "unsorted", "discarded"]


def request_sorting(*, round: Round) -> Job:
    with writing(round.study.project_id):
        if not round.phrases.exists():
            raise InputError("There are no phrases to group yet. Wait for some reasons to come in.")
        job = SORT.start("Grouping the reasons", project=round.study.project, round_id=round.pk)
        round.sorting_job = job
        round.save(update_fields=["sorting_job"])
        return job


def move_phrases(*, round: Round, phrase_ids: Sequence[int], to: Destination) -> None:
    """Moving some of a cluster's phrases to a new one splits it."""
    with changing(round.study):
        phrases = round.phrases.filter(pk__in=phrase_ids)
        if not phrases.exists():
            raise InputError("Tick the phrases to move first.")
        keep(round, [phrase.cluster_id for phrase in phrases if phrase.cluster_id])
        home = None
        if to == "new":
            home = Cluster.objects.create(round=round, kept=True)
        elif isinstance(to, int):
            [home] = keep(round, [to])
        phrases.update(cluster=home, pinned=True, discarded=to == "discarded")


def merge_clusters(*, round: Round, cluster_id: int, into: int) -> None:
    with changing(round.study):
        if cluster_id == into:
            raise InputError("Choose another cluster to merge this one into.")
        source, home = keep(round, [cluster_id, into])
        # The most central phrase is the title, so these rank below those already there.
        source.phrases.update(cluster=home, centrality=F("centrality") - 1)
        source.wordings.update(cluster=home)
        source.questions.update(cluster=home)
        Task.objects.filter(cluster=source).update(cluster=home)
        if source.correction and not home.correction:
            home.correction, home.options = source.correction, source.options
            home.save(update_fields=["correction", "options"])
        source.delete()


def discard_cluster(*, round: Round, cluster_id: int, discarded: bool) -> None:
    """A discarded cluster is hidden, but new phrases that fit it still go into it."""
    with changing(round.study):
        [cluster] = keep(round, [cluster_id])
        cluster.discarded = discarded
        cluster.save(update_fields=["discarded"])


def add_cluster(*, round: Round, text: str) -> Cluster:
    """Start a cluster from an idea of the owner's."""
    with changing(round.study):
        text = " ".join(text.split())
        if not 0 < len(text) <= MAX_PHRASE_LENGTH:
            raise InputError(f"Write a phrase of up to {MAX_PHRASE_LENGTH} characters.")
        cluster = Cluster.objects.create(round=round)
        keep(round, [cluster.pk])
        Phrase.objects.create(round=round, text=text, cluster=cluster, pinned=True)
        request_estimates(round)
        return cluster


def keep(round: Round, cluster_ids: Iterable[int]) -> list[Cluster]:
    """Protect these clusters from grouping, even from a job under way. Needs a transaction."""
    ids = list(cluster_ids)
    Round.objects.filter(pk=round.pk).update(edits=F("edits") + 1)
    round.clusters.filter(pk__in=ids).update(kept=True)
    clusters = round.clusters.in_bulk(ids)
    if len(clusters) < len(set(ids)):
        raise InputError("That cluster is gone: the board has changed. Look at it again.")
    return [clusters[pk] for pk in ids]

"""The job that embeds a round's phrases and clusters them, keeping the owner's edits."""

import numpy as np
from django.db.models import F
from numpy.typing import NDArray

from flockstep_crowd.board.phrase_vectors import RoundVectors
from flockstep_crowd.board.reading import counted_phrases
from flockstep_crowd.methods.language.clustering import (
    UNASSIGNED,
    assign_to_clusters,
    cluster_phrases,
    most_central,
)
from flockstep_crowd.methods.language.phrase_map import map_phrases
from flockstep_crowd.methods.language.thing import find_thing, without_thing
from flockstep_crowd.methods.language.vectors import Vectors
from flockstep_crowd.models import Cluster, Phrase, Round
from flockstep_crowd.studies.columns import noun_for, shown_columns
from flockstep_crowd.studies.readers import request_estimates
from flockstep_platform.db.row_writes import save_each
from flockstep_platform.jobs.run import Run


def sort_phrases(run: Run, *, round_id: int) -> None:
    """If the owner edits the board meanwhile, the edit is kept and the grouping starts again."""
    rounds, store = Round.objects.filter(pk=round_id), None
    while round := rounds.first():
        store = store or RoundVectors(round)
        if _sort_once(run, round, store):
            return


def _sort_once(run: Run, round: Round, store: RoundVectors) -> bool:
    phrases = list(counted_phrases(round).filter(discarded=False).order_by("pk"))
    if not phrases:
        return True
    kept = set(round.clusters.filter(kept=True).values_list("pk", flat=True))
    run.progress(0.1, "Loading the embedding model")
    thing = _thing(round, [phrase.text for phrase in phrases], store)
    texts = [without_thing(phrase.text, thing) for phrase in phrases]
    vectors = store.of(texts, lambda done: run.progress(0.3 + 0.4 * done, "Reading the phrases"))
    run.progress(0.7, "Finding the clusters")
    homes, fresh = _place(phrases, vectors, kept)
    centrality = _centrality(vectors, homes) + _centrality(vectors, fresh)
    points = map_phrases(vectors)

    with run.fenced():
        unedited = Round.objects.filter(pk=round.pk, edits=round.edits)
        if not unedited.update(edits=F("edits") + 1, thing=thing):
            return False
        store.save(phrases, texts)
        round.clusters.filter(kept=False).delete()
        new = Cluster.objects.bulk_create(Cluster(round=round) for _ in range(fresh.max() + 1))
        for n, phrase in enumerate(phrases):
            phrase.cluster_id = int(homes[n]) if homes[n] != UNASSIGNED else None
            if fresh[n] != UNASSIGNED:
                phrase.cluster_id = new[fresh[n]].pk
            phrase.centrality = float(centrality[n])
            phrase.x, phrase.y = map(float, points[n])
        save_each(phrases, "cluster", "centrality", "x", "y")
        request_estimates(round)
    return True


def _thing(round: Round, texts: list[str], store: RoundVectors) -> list[str]:
    """Words for the item itself, such as "insect", which are removed before embedding.

    None for texts: there the most common noun is a topic, such as the food, and must stay.
    """
    if noun_for(shown_columns(round.study)) == "text":
        return []
    still_said = [word for word in round.thing if any(word in text.lower() for text in texts)]
    return still_said or find_thing(texts, store.of)


def _place(
    phrases: list[Phrase], vectors: Vectors, kept: set[int]
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """For each phrase: the id of the edited cluster that it joins, or its new cluster's label."""
    homes = np.array([p.cluster_id if p.cluster_id in kept else UNASSIGNED for p in phrases])
    settled = homes != UNASSIGNED
    free = ~settled & np.array([not phrase.pinned for phrase in phrases])
    # Only phrases in no cluster may join an edited one, or it would absorb the clusters near it.
    loose = free & np.array([phrase.cluster_id is None for phrase in phrases])
    if loose.any() and settled.any():
        homes[loose] = assign_to_clusters(vectors[loose], vectors[settled], homes[settled])
    rest = free & (homes == UNASSIGNED)
    fresh = np.full(len(phrases), UNASSIGNED)
    if rest.any():
        fresh[rest] = cluster_phrases(vectors[rest])
    return homes, fresh


def _centrality(vectors: Vectors, labels: NDArray[np.intp]) -> NDArray[np.float64]:
    """Each member's closeness to its cluster's most central phrase; 0 outside any cluster."""
    closeness = np.zeros(len(labels))
    for label in np.unique(labels[labels != UNASSIGNED]):
        members = vectors[labels == label]
        closeness[labels == label] = members @ members[most_central(members)]
    return closeness

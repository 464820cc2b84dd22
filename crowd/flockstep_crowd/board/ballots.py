"""Counting the votes on a cluster's wordings."""

from collections import Counter, defaultdict
from dataclasses import dataclass

from flockstep_crowd.models import Round, Task, Wording


@dataclass(frozen=True)
class Candidate:
    id: int
    text: str
    is_draft: bool
    votes: int
    shown: int
    options: list[str]  # of a choice question


def candidates_by_cluster(round: Round) -> dict[int, list[Candidate]]:
    """Each cluster's wordings, best first.

    A late wording is on fewer ballots, so they rank by votes over the votes expected by chance.
    """
    ballots = round.tasks.filter(
        kind=Task.Kind.VOTE, choice__isnull=False, participant__excluded=False
    )
    votes, shown = Counter[int](), Counter[int]()
    expected: defaultdict[int, float] = defaultdict(float)
    for options, choice in ballots.values_list("options", "choice"):
        votes[options[choice]] += 1
        shown.update(options)
        for option in options:
            expected[option] += 1 / len(options)

    def standing(wording: Wording) -> tuple[float, bool, int]:
        return -(votes[wording.pk] + 1) / (expected[wording.pk] + 1), wording.is_draft, wording.pk

    wordings = Wording.objects.filter(cluster__round=round).exclude(participant__excluded=True)
    ranked: defaultdict[int, list[Candidate]] = defaultdict(list)
    for w in sorted(wordings, key=standing):
        ranked[w.cluster_id].append(
            Candidate(w.pk, w.text, w.is_draft, votes[w.pk], shown[w.pk], w.options)
        )
    return ranked

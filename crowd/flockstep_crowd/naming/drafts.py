"""Saving the owner's own wording of a cluster's question, which the code calls a correction."""

from collections.abc import Sequence

from flockstep_crowd.board.ballots import candidates_by_cluster
from flockstep_crowd.board.edits import keep
from flockstep_crowd.labelling.options import clean_options
from flockstep_crowd.labelling.questions import clean_question
from flockstep_crowd.locks import changing
from flockstep_crowd.models import Cluster, Round, Task
from flockstep_crowd.studies.readers import request_estimates


def propose(
    *,
    round: Round,
    cluster_id: int,
    question: str | None,
    ticked: bool | None,
    options: Sequence[str] = (),
) -> None:
    """Save what the owner typed or ticked. None changes nothing; an empty text removes theirs.

    `options` go with `question`, and make it a choice question.
    """
    with changing(round.study):
        [cluster] = keep(round, [cluster_id])
        if ticked is not None:
            cluster.ticked = ticked
        if question is not None:
            cluster.correction = clean_question(question) if any(map(str.isalnum, question)) else ""
            cluster.options = clean_options(options) if cluster.correction else []
            if cluster.correction and cluster.wordings.exists():
                put_correction_on_ballots(cluster)
            request_estimates(round)
        cluster.save(update_fields=["ticked", "correction", "options"])


def put_correction_on_ballots(cluster: Cluster) -> None:
    """Offer it to voters in place of the draft. A draft that has votes is kept beside it."""
    candidates = candidates_by_cluster(cluster.round).get(cluster.pk, [])
    if (cluster.correction, cluster.options) in [(c.text, c.options) for c in candidates]:
        return
    cluster.wordings.filter(
        pk__in=[c.id for c in candidates if c.is_draft and not c.votes]
    ).delete()
    cluster.wordings.create(text=cluster.correction, options=cluster.options, is_draft=True)
    in_hand = Task.objects.filter(cluster=cluster, kind=Task.Kind.VOTE, status=Task.Status.OPEN)
    in_hand.update(status=Task.Status.WITHDRAWN, leased_until=None)

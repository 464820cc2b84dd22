"""The job that tries a board's questions on a few items, before anyone is asked to label.

A reader answers without the target. Only then are its answers compared with it.
"""

from dataclasses import asdict

from flockstep_crowd.board.reading import read_board
from flockstep_crowd.labelling.counting import promise_of
from flockstep_crowd.models import Cluster, Round
from flockstep_crowd.results.reading import ask_reader
from flockstep_crowd.studies.items import shuffled_rows
from flockstep_crowd.studies.readers import reader_for
from flockstep_platform.jobs.run import Run

ITEMS = 120
MOST_CLUSTERS = 20  # those that most people contributed to


def estimate_worth(run: Run, *, round_id: int) -> None:
    """All are saved together, so that the board changes its order once."""
    round = Round.objects.select_related("study__project").filter(pk=round_id).first()
    if round is None or not round.study.machine_votes or not (reader := reader_for(round.study)):
        return
    study, found = round.study, {}
    rows = shuffled_rows(study)[:ITEMS].tolist()
    known = {w["wording"]: w for w in round.clusters.values_list("worth", flat=True) if w}
    piles = sorted(read_board(round).clusters, key=lambda pile: -pile.people)
    for pile in piles[:MOST_CLUSTERS]:
        if (wording := pile.wording_digest) not in known:
            chances = ask_reader(run, study, reader, pile.proposal, rows)["yes"].dropna()
            known[wording] = {"wording": wording, **asdict(promise_of(study.project, chances))}
        found[pile.id] = known[wording]
    with run.fenced():
        for cluster_id, worth in found.items():
            Cluster.objects.filter(pk=cluster_id).update(worth=worth)

"""Mind the Gap, after Kim, Shah and Doshi-Velez (2015): a few AND/OR groups that split the rows.

Answers are 1 (yes), 0 (no) or 0.5 (UNKNOWN), so AND is their minimum and OR their maximum. A group
has a rate of yes in each cluster. Its gap is the largest step between those rates, once sorted.
"""

from collections.abc import Callable
from dataclasses import dataclass
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray
from scipy.special import betaln, gammaln

from flockstep.model.design import Floats

Labels = NDArray[np.intp]

UNKNOWN = 0.5
MIN_GAP = 0.6
WORD_COST = 0.04  # the gap that one more variable in a group has to add
MAX_MEMBERS = 4
MIN_KNOWN = 2  # answers that a cluster needs to have a rate
MAX_CLUSTERS = 8
STARTS = 20
ROUNDS = 5
PRIOR = 0.5  # of the Beta prior on a rate; below 1, it expects rates near 0 or 1
SMOOTHING = 0.1  # added to each count in EM
JOINS = {"and": np.minimum, "or": np.maximum}


@dataclass(frozen=True)
class Group:
    members: tuple[int, ...]
    join: str
    rates: tuple[float, ...]
    gap: float
    high: tuple[bool, ...]  # for each cluster, whether it is above the gap

    def answers(self, answers: Floats) -> Floats:
        joined: Floats = JOINS[self.join].reduce(answers[:, list(self.members)], axis=1)
        return joined


@dataclass(frozen=True)
class Gaps:
    labels: Labels  # the largest cluster is 0
    groups: list[Group]


def mind_the_gap(answers: Floats, k: int, progress: Callable[[float, str], None]) -> Gaps:
    """`answers` is (rows, variables). If `k` is 0, the marginal likelihood chooses it."""
    labels = _first_clusters(answers, k, progress)
    progress(0.9, "Joining features into groups")
    groups = find_groups(answers, labels)
    for _ in range(ROUNDS if groups else 0):
        # Cluster again, on only the groups and the variables that show a gap.
        telling = _gaps(_rates(answers, labels)) >= MIN_GAP
        joined = [group.answers(answers) for group in groups if len(group.members) > 1]
        better = _by_size(_mixture(np.column_stack([answers[:, telling], *joined]), labels))
        if np.array_equal(better, labels) or not (regrouped := find_groups(answers, better)):
            break
        labels, groups = better, regrouped
    return Gaps(labels, groups)


def find_groups(answers: Floats, labels: Labels) -> list[Group]:
    """The best group that singles out each cluster, plus any needed to tell two clusters apart."""
    if labels.max() == 0:
        return []
    grown = [_grow(answers, labels, j, join) for j in range(answers.shape[1]) for join in JOINS]
    grown.sort(key=lambda group: (WORD_COST * len(group.members) - group.gap, group.members))
    grown = [group for group in grown if group.gap >= MIN_GAP]
    kept: list[Group] = []
    for group in grown:
        if sum(group.high) == 1 and all(group.high != other.high for other in kept):
            kept.append(group)
    for group in grown:
        if _n_told_apart([*kept, group]) > _n_told_apart(kept):
            kept.append(group)
    return sorted(kept, key=grown.index)


def _n_told_apart(groups: list[Group]) -> int:
    return max(len(set(zip(*(group.high for group in groups), strict=True))), 1)


def _grow(answers: Floats, labels: Labels, seed: int, join: str) -> Group:
    """Grow a group from `seed` greedily, while a variable widens the gap by `WORD_COST`."""
    members, joined = [seed], answers[:, [seed]]
    rates = _rates(joined, labels)
    while len(members) < MAX_MEMBERS:
        wider = JOINS[join](joined, answers)
        options = _rates(wider, labels)
        best = int(_gaps(options).argmax())
        if _gaps(options)[best] < _gaps(rates)[0] + WORD_COST:
            break
        members, joined, rates = [*members, best], wider[:, [best]], options[:, [best]]
    ordered = np.sort(rates[:, 0])
    high = rates[:, 0] > ordered[np.diff(ordered).argmax()]
    gap = float(_gaps(rates)[0])
    return Group(
        tuple(sorted(members)), join, tuple(rates[:, 0].tolist()), gap, tuple(high.tolist())
    )


def _rates(answers: Floats, labels: Labels) -> Floats:
    """Rates of yes, of shape (clusters, variables). NaN where too few answers are known."""
    member = np.eye(labels.max() + 1)[labels].T
    known = member @ (answers != UNKNOWN)
    rates: Floats = member @ (answers == 1) / np.where(known >= MIN_KNOWN, known, np.nan)
    return rates


def _gaps(rates: Floats) -> Floats:
    widest: Floats = np.diff(np.sort(rates, axis=0), axis=0).max(axis=0)
    return np.nan_to_num(widest)


def _first_clusters(answers: Floats, k: int, progress: Callable[[float, str], None]) -> Labels:
    rng = np.random.default_rng(0)
    tried: list[tuple[float, Labels]] = []
    for size in [k] if k else range(1, MAX_CLUSTERS + 1):
        progress(0.9 * len(tried) / MAX_CLUSTERS, f"Trying {size} clusters")
        fits = [_mixture(answers, _spread_start(answers, size, rng)) for _ in range(STARTS)]
        labels = _by_size(max(fits, key=lambda fit: _evidence(answers, fit)))
        tried.append((_evidence(answers, labels) + _grouping_evidence(answers, labels), labels))
        if len(tried) > 2 and max(evidence for evidence, _ in tried[-2:]) <= tried[-3][0]:
            break
    return max(tried, key=itemgetter(0))[1]


def _evidence(answers: Floats, labels: Labels) -> float:
    """The log marginal likelihood of the answers and the cluster labels."""
    return _log_rates(answers, labels) + _log_shares(np.bincount(labels))


def _grouping_evidence(answers: Floats, labels: Labels) -> float:
    """The gain in log marginal likelihood when a cluster determines only whether a group holds, and
    not which of the group's members do.

    Without this term, a cluster whose rows each have one of a, b or c would be split in three.
    """
    added, taken = 0.0, set[int]()
    for group in find_groups(answers, labels):
        if len(group.members) == 1 or taken.intersection(group.members):
            continue
        rows = (answers[:, list(group.members)] != UNKNOWN).all(axis=1)
        own = answers[rows][:, list(group.members)]
        ways = np.bincount(own.astype(int) @ 2 ** np.arange(own.shape[1]), None, 2 ** own.shape[1])
        grouped = _log_rates(group.answers(answers[rows])[:, None], labels[rows])
        grouped += _log_shares(ways[1:] if group.join == "or" else ways[:-1])
        grouped -= len(group.members) * np.log(answers.shape[1])  # for choosing its members
        if (gain := grouped - _log_rates(own, labels[rows])) > 0:
            added += gain
            taken.update(group.members)
    return added


def _log_rates(answers: Floats, labels: Labels) -> float:
    member = np.eye(labels.max(initial=0) + 1)[labels].T
    yes, no = member @ (answers == 1), member @ (answers == 0)
    return float((betaln(yes + PRIOR, no + PRIOR) - betaln(PRIOR, PRIOR)).sum())


def _log_shares(counts: Labels) -> float:
    """The log probability of a sequence with these counts, under a uniform Dirichlet prior."""
    kinds = len(counts)
    return float(gammaln(kinds) + gammaln(counts + 1).sum() - gammaln(counts.sum() + kinds))


def _spread_start(answers: Floats, size: int, rng: np.random.Generator) -> Labels:
    """Initial labels: each row's nearest of a few distant rows, chosen as in k-means++."""
    distances = [np.abs(answers - answers[rng.integers(len(answers))]).sum(axis=1)]
    while len(distances) < size:
        odds = np.min(distances, axis=0) ** 2 + 1e-9
        row = rng.choice(len(answers), p=odds / odds.sum())
        distances.append(np.abs(answers - answers[row]).sum(axis=1))
    labels: Labels = np.argmin(distances, axis=0)
    return labels


def _mixture(answers: Floats, labels: Labels) -> Labels:
    """Fit a Bernoulli mixture by EM, starting from these labels."""
    said = np.stack([answers == 1, answers == 0]).astype(float)  # (yes and no, rows, variables)
    belonging, before = np.eye(labels.max() + 1)[labels].T, -np.inf
    for _ in range(100):
        counts = belonging @ said + SMOOTHING
        shares = (belonging.sum(axis=1, keepdims=True) + SMOOTHING) / len(answers)
        logs = (np.log(counts / counts.sum(axis=0)) @ said.transpose(0, 2, 1)).sum(axis=0)
        logs += np.log(shares)
        top = logs.max(axis=0)
        odds = np.exp(logs - top)
        belonging = odds / odds.sum(axis=0)
        likelihood = float((top + np.log(odds.sum(axis=0))).sum())
        if likelihood - before < 1e-4 * len(answers):
            break
        before = likelihood
    fitted: Labels = belonging.argmax(axis=0)
    return fitted


def _by_size(labels: Labels) -> Labels:
    """Renumber from the largest. A cluster too small to have rates joins the largest."""
    sizes = np.bincount(labels)
    places = np.argsort(np.argsort(-sizes, kind="stable"))
    renumbered: Labels = np.where(sizes >= MIN_KNOWN, places, 0)[labels]
    return renumbered

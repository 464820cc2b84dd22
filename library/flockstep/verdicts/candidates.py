"""A feature that awaits the tests of gain, and how it relates to the accepted ones."""

from dataclasses import dataclass
from functools import cached_property

from flockstep.verdicts.accepted import AcceptedSet, Member, Profile
from flockstep.verdicts.novelty import Neighbour, nearest
from flockstep.verdicts.probe import probe
from flockstep.verdicts.strength import correlation
from flockstep.verdicts.thresholds import BLURRED_COPY, BLURRED_COPY_BY_FORMULA


@dataclass(frozen=True)
class Candidate:
    member: Member
    fresh: tuple[Profile, ...]  # its columns that vary, and repeat no accepted one
    accepted: AcceptedSet
    is_new_form: bool = False  # it reads only accepted columns, or reads labels
    picked: bool = False  # its author chose it from many dry runs

    @cached_property
    def neighbours(self) -> list[Neighbour | None]:
        return [nearest(self.accepted, p.binned) for p in self.fresh]

    @cached_property
    def twin(self) -> Member | None:
        """The accepted feature that predicts most of its variation, if there is one."""
        close = [n for n in self.neighbours if n is not None and n.is_twin]
        return (
            self.accepted.columns[close[0].position][0] if len(close) == len(self.fresh) else None
        )

    @cached_property
    def is_copy(self) -> bool:
        """Whether it is just its twin plus noise. A date's month has a twin, but is no copy."""
        least = BLURRED_COPY_BY_FORMULA if len(self.member.inputs) > 1 else BLURRED_COPY
        return self.twin is not None and all(
            _agreement(ours, self.accepted.columns[neighbour.position][1]) >= least
            for ours, neighbour in zip(self.fresh, self.neighbours, strict=True)
            if neighbour
        )

    @cached_property
    def chance(self) -> float:
        """The probe's p-value. A copy that reads only accepted columns has nothing new to test."""
        if self.is_copy and self.is_new_form:
            return 1.0
        return probe(self.accepted, self.fresh, self.neighbours)


def _agreement(ours: Profile, theirs: Profile) -> float:
    a, b = ours.binned, theirs.binned
    if a.categorical or b.categorical:  # a much coarser grouping is not a copy
        return float(a.categorical == b.categorical and 2 * a.n_bins > b.n_bins)
    known = (a.codes < a.n_bins) & (b.codes < b.n_bins)
    return abs(correlation(a.codes[known], b.codes[known])) if known.any() else 0.0

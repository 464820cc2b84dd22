"""An author's error budget, which corrects for multiple testing: tries spend it, and accepted
features earn it back.

The p-value threshold is proportional to `left ** 2`, and each try adds a fixed step to `1 / left`.
So the chances of a false acceptance over any number of failed tries sum to about five times the
first try's. The threshold shrinks slowly enough that a strong feature still passes.
"""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace

from flockstep.verdicts import thresholds

REMEMBERED = 1000  # dry runs


@dataclass(frozen=True)
class Budget:
    """It is plain data, to be stored as JSON. Features are named by their values' digests."""

    left: float = 1.0
    tried: Mapping[str, float] = field(default_factory=dict)  # not yet submitted: `left` back then
    submitted: int = 0

    @classmethod
    def after(cls, finds: Sequence[bool]) -> "Budget":
        """The budget after a history of submissions: whether each was accepted, oldest first."""
        budget = cls()
        for number, found in enumerate(finds):
            budget = budget.after_submitting([str(number)], found=found)
        return budget

    def left_for(self, batch: Sequence[str]) -> float:
        """The budget to judge `batch` with: that of its dry run, if any, so the two agree."""
        return self.tried.get(_key(batch), self.left)

    def picked(self, batch: Sequence[str]) -> set[str]:
        """The features of `batch` that were cherry-picked from many dry runs on the same rows."""
        passed_over = len(self.tried.keys() - {*batch, _key(batch)})
        allowed = thresholds.DRY_RUNS_PER_SUBMISSION * (self.submitted + len(batch))
        searching = passed_over > thresholds.FREE_DRY_RUNS + allowed
        return self.tried.keys() & batch if searching else set()

    def after_trying(self, batch: Sequence[str]) -> "Budget":
        if _key(batch) in self.tried:
            return self
        share = self.left / len(batch) ** 0.5  # for each, if later submitted alone
        new = dict.fromkeys(batch, share) | {_key(batch): self.left}
        tried = [*self.tried.items(), *(item for item in new.items() if item[0] not in self.tried)]
        return replace(self, left=self._spent(), tried=dict(tried[-REMEMBERED:]))

    def after_submitting(self, batch: Sequence[str], *, found: bool) -> "Budget":
        left = self.left if _key(batch) in self.tried else self._spent()
        settled = {*batch, _key(batch)}
        return Budget(
            min(left + thresholds.EARNED_BY_A_FIND, 1.0) if found else left,
            {key: then for key, then in self.tried.items() if key not in settled},
            self.submitted + len(batch),
        )

    def _spent(self) -> float:
        return 1 / (1 / self.left + 1 / thresholds.TRIES_TO_HALVE)


def _key(batch: Sequence[str]) -> str:
    return batch[0] if len(batch) == 1 else hashlib.sha256("".join(batch).encode()).hexdigest()[:16]

"""Which class a cluster's trait (such as "hairy") is mostly said of, and who guessed right."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass

from flockstep.tables import schema
from flockstep_crowd.methods.language.traits import Trait, gist, trait_of
from flockstep_crowd.models import ImportedReason, Phrase, Reason
from flockstep_crowd.studies.notations import class_names, target_values
from flockstep_platform.models import Project

HIGHER, LOWER = "higher", "lower"  # used as the classes when the target is a number
_CLEAR = 1.64  # standard errors above an equal share: a one-sided test at 5%


@dataclass(frozen=True)
class Direction:
    trait: str
    points_to: str  # empty while no class stands out
    mentions: int  # of the drafted trait, on an item whose class is known
    agreeing: int  # the mentions that are about the most common class
    guesses: int  # one for each reason with a phrase in the cluster
    right: int


class Classes:
    """The true classes of the items that phrases are about."""

    def __init__(self, project: Project) -> None:
        self.numeric = project.task == schema.Task.NUMERIC
        self.values = target_values(project)
        stored = (LOWER, HIGHER) if self.numeric else project.classes
        shown = (LOWER, HIGHER) if self.numeric else class_names(project)[1]
        self.shown = dict(zip(stored, shown, strict=True))
        self.names = list(shown)

    def direction(
        self, phrases: Sequence[Phrase], asked: Trait, thing: Collection[str]
    ) -> Direction:
        """Only phrases that state or deny the trait count: "small" says nothing for "large"."""
        wanted, holders = gist(asked, thing), {}
        guesses: dict[Reason | ImportedReason, bool] = {}
        for phrase in phrases:
            if (reason := phrase.reason or phrase.imported) is None:
                continue
            if reason.correct is not None:
                guesses[reason] = reason.correct
            trait = trait_of(phrase.text)
            if phrase.about_chosen is not None and wanted <= gist(trait, thing):
                chosen, other = self._of(reason)
                # Reasons give differences, so what one item lacks counts for the other.
                on_chosen = phrase.about_chosen == (trait.denied == asked.denied)
                holders[reason] = chosen if on_chosen else other
        counts = Counter(filter(None, holders.values()))
        name, most = counts.most_common(1)[0] if counts else ("", 0)
        n, even = counts.total(), 1 / len(self.names)
        clear = n > 2 and most - n * even >= _CLEAR * math.sqrt(n * even * (1 - even))
        right = sum(guesses.values())
        return Direction(asked.text, name if clear else "", n, most, len(guesses), right)

    def _of(self, reason: Reason | ImportedReason) -> tuple[str, str]:
        """The chosen item's class and the other's. One that isn't known is empty."""
        if isinstance(reason, ImportedReason):
            own = self.shown.get(reason.item_class, "")
            others = [name for name in self.names if name != own]
            return own, others[0] if own and len(others) == 1 else ""
        chosen, other = self.values[reason.chosen_row], self.values[reason.other_row]
        if self.numeric:
            return (HIGHER, LOWER) if chosen > other else (LOWER, HIGHER)
        return self.names[int(chosen)], self.names[int(other)]

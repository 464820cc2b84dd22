"""The decisions that a reviewer can make about a feature, and their outcomes."""

from collections.abc import Iterable
from typing import Protocol, TypeVar

from flockstep.errors import InputError

# The status that follows each decision, and what the log calls it.
OUTCOMES = {
    "accept": ("accepted", "accepted"),
    "decline": ("declined", "declined"),
    "keep": ("accepted", "kept"),
    "retire": ("retired", "retired"),
    "restore": ("accepted", "restored"),
}
SETTLED_BY_ACCEPTING = ("leak", "redundant")  # flags
NOT_A_REPLACEMENT = "Only a feature that you accept can replace another."
AFTER_A_LEAK = "Build it from columns that are known at prediction time, or have it reviewed."


class Reviewable(Protocol):
    """A feature, whether a server stores it or `Local` holds it."""

    @property
    def baseline(self) -> bool: ...
    @property
    def flags(self) -> list[str]: ...


F = TypeVar("F", bound=Reviewable)


def baseline_heirs(retired: F, replacement: F | None, accepted_twins: Iterable[F]) -> list[F]:
    """The features that join the baseline when one leaves it: its replacement and duplicates.

    Otherwise they would get credit for information that the project started with.
    """
    if not retired.baseline:
        return []
    duplicates = [twin for twin in accepted_twins if "duplicate" in twin.flags]
    return [*duplicates, replacement] if replacement else duplicates


def reads_a_leak(column: str, reason: str) -> str:
    """The reason given to a feature that is retired along with a leaky column."""
    return f"It reads “{column}”, which was retired as a leak: {reason}"


def reads_a_suspect(column: str, concern: str) -> str:
    """Why a feature is suspected of leaking because one of its inputs is."""
    return f"It reads “{column}”, a column that is suspected of leaking. {concern}"


def decisions_on(status: str, *, questioned: bool) -> list[str]:
    """An accepted feature is `questioned` if it may leak or be redundant."""
    return {
        "held": ["accept", "decline"],
        "declined": ["accept", "decline"],  # a reviewer's decline keeps it out of the second look
        "accepted": ["keep", "retire"] if questioned else ["retire"],
        "retired": ["restore"],
    }.get(status, [])


def require_open(decision: str, name: str, status: str, *, questioned: bool) -> None:
    if decision not in decisions_on(status, questioned=questioned):
        raise InputError(f"You can't {decision} “{name}”: it is {status}.")

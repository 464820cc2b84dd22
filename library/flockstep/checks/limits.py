"""The time, memory and output limits of one confined run."""

from dataclasses import dataclass
from typing import Self

MIB = 2**20
MAX_COLUMNS = 1_000
MAX_PRINTED_BYTES = 32 * MIB
SHOWN_PRINTED_BYTES = 20_000


@dataclass(frozen=True)
class Limits:
    seconds: float = 20
    memory: int = 2048 * MIB  # beyond what the interpreter and its imports use
    output: int = 256 * MIB

    @classmethod
    def for_rows(cls, rows: int) -> Self:
        """The limits grow with the table, in whole steps of 10,000 rows."""
        base, steps = cls(), rows // 10_000
        return cls(
            seconds=base.seconds + 2 * steps,
            memory=base.memory + 40 * MIB * steps,
            output=base.output + 8 * MIB * steps,
        )


def size_text(size: int) -> str:
    return f"{size / 1024 / MIB:.3g} GB" if size >= 1024 * MIB else f"{size / MIB:.4g} MB"

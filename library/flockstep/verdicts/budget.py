"""One error budget for each author."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Budget:
    left: float = 1.0

"""A measured number and its uncertainty. Pages read these too, so nothing heavy is imported."""

from dataclasses import dataclass

Z_95 = 1.96  # standard errors on each side of a 95% interval


@dataclass(frozen=True)
class Estimate:
    value: float
    error: float  # one standard error

    @property
    def margin(self) -> float:
        """Half of the 95% interval."""
        return Z_95 * self.error

    @property
    def low(self) -> float:
        return self.value - self.margin

    @property
    def high(self) -> float:
        return self.value + self.margin

    @property
    def z(self) -> float:
        """How many standard errors it lies above zero."""
        return self.value / self.error if self.error > 0 else 0.0

    def clears(self, floor: float) -> bool:
        """Whether it exceeds both the noise floor and the margin of its 95% interval."""
        return self.value > floor and self.low > 0

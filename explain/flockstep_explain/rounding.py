"""Write a number with the digits that its interval supports."""

import math

from flockstep_features.estimates import Estimate

IN_PERCENT = ("permutation", "gain")


def digits_for(estimate: Estimate, *, most: int = 4) -> int:
    """Enough decimals to show the margin to one or two figures."""
    size = estimate.margin or abs(estimate.value) / 100
    return min(-math.floor(math.log10(size / 3)), most) if size else 0


def number(value: float, digits: int, *, signed: bool = False) -> str:
    rounded = round(value, digits) + 0.0  # no negative zero
    return f"{rounded:{'+' if signed else ''},.{max(digits, 0)}f}".replace("-", "−")


def estimate_text(estimate: Estimate, *, signed: bool = False) -> str:
    """Such as "0.81 ± 0.02"."""
    digits = digits_for(estimate, most=9)
    return f"{number(estimate.value, digits, signed=signed)} ± {number(estimate.margin, digits)}"


def measure_text(name: str, estimate: Estimate) -> tuple[str, str]:
    """The value and its margin."""
    if name in IN_PERCENT:
        estimate = Estimate(100 * estimate.value, 100 * estimate.error)
        digits = max(digits_for(estimate, most=2), 0)
        return f"{number(estimate.value, digits)}%", number(estimate.margin, digits)
    digits = digits_for(estimate, most=3 if name == "mi" else 9)
    return number(estimate.value, digits), number(estimate.margin, digits)

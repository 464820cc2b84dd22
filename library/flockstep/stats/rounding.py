"""Write a number with the digits that its interval supports."""

import math

from flockstep.stats.estimates import Estimate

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


def chance_text(chance: float) -> str:
    """A probability, such as "38%". Near 0 or 1 it gets more digits: "0.21%" or "99.8%"."""
    doubt = 100 * min(chance, 1 - chance)
    digits = 0 if doubt >= 2 or doubt < 0.0005 else 1 if doubt >= 0.3 else 2 if doubt >= 0.03 else 3
    return f"{number(100 * chance, digits)}%"


def round_step(span: float, most: float) -> float:
    """The smallest round step (1, 2 or 5 times a power of ten) that spans in `most` steps."""
    power = 10.0 ** math.floor(math.log10(span / most))
    return next(power * factor for factor in (1, 2, 5, 10) if power * factor >= span / most)


def multiples(step: float, low: float, high: float) -> list[float]:
    return [step * n for n in range(math.ceil(low / step), math.floor(high / step) + 1)]

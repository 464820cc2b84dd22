"""How many standard errors a gain must clear. Every earlier try at the same idea raises it."""

from statistics import NormalDist


def bar(first: float, *, earlier_attempts: int, n_units: int) -> float:
    """Try number n gets 1/n² of the first try's chance of passing by luck.

    Those shares add up to 1.65, so even endless resubmitting doesn't double that chance, while
    the bar itself climbs slowly: from 2.0 to 3.5 in ten tries.
    """
    normal = NormalDist()
    z = -normal.inv_cdf(normal.cdf(-first) / (earlier_attempts + 1) ** 2)
    # An error taken from a few groups is itself unsure: Student's t, by Fisher's expansion.
    freedom = max(n_units - 1, 1)
    return z + (z**3 + z) / (4 * freedom) + (5 * z**5 + 16 * z**3 + 3 * z) / (96 * freedom**2)

"""How many standard errors a gain must clear. Every earlier try at the same idea raises it."""


def bar(first: float, *, earlier_attempts: int, n_units: int) -> float:
    """Try number n gets 1/n² of the first try's chance of passing by luck.

    Those shares add up to 1.65, so even endless resubmitting doesn't double that chance, while
    the bar itself climbs slowly: from 2.0 to 3.5 in ten tries.
    """
    from scipy.special import ndtr, stdtrit  # creating a project imports this module too

    chance = ndtr(-first) / (earlier_attempts + 1) ** 2
    # An error taken from a few groups is itself unsure, which Student's t allows for.
    return -float(stdtrit(max(n_units - 1, 1), chance))

"""A finding as a plain reason and a next step."""

import math

from flockstep.stats.estimates import Z_95, Estimate
from flockstep.verdicts.duplicates import Likeness
from flockstep.verdicts.findings import Finding
from flockstep.verdicts.strength import TELLING_ALONE

MOSTLY_MISSING = 0.5

LIKENESS = {
    Likeness.SAME_ORDER: "Same ordering as “{}”, and the model uses only a column's order.",
    Likeness.REVERSED_ORDER: "Same ordering as “{}”, reversed, which tells the model nothing new.",
    Likeness.SAME_GROUPS: "Same groups of rows as “{}”, under other names.",
    Likeness.ONE_CATEGORY: "It marks categories of “{}”, which the model can already pick out.",
}


def describe(finding: Finding) -> tuple[str, str]:
    """The reason for the verdict, and what to do next."""
    if finding.step == "constant":
        return (
            "It tells no rows apart: it has one value throughout, or text that never repeats.",
            "Look at its values in a dry run. From free text, extract a number or a category.",
        )
    if finding.twin and finding.likeness:
        return (
            LIKENESS[finding.likeness].format(finding.twin.name),
            "Combine it with another column. If yours is the more readable form, ask a reviewer "
            f"to let it replace “{finding.twin.name}”.",
        )
    if finding.status == "held":
        return (
            finding.leak_reason,
            "A reviewer will decide: is this value known at the time a prediction is made? "
            "Say where it comes from in a comment.",
        )
    if finding.status == "accepted":
        return _accepted(finding)
    return _declined(finding)


def gain_text(gain: Estimate) -> str:
    """The gain and its 95% interval, to as many places as the interval supports."""
    margin = 100 * gain.margin
    places = min(max(math.ceil(-math.log10(margin / 2)), 0), 3) if margin else 0
    if gain.z > Z_95 and round(100 * gain.value, places) == round(margin, places):
        places += 1  # "0.4% ± 0.4%" would read as noise
    value = round(100 * gain.value, places) + 0.0  # never "-0.0"
    return f"{value:.{places}f}% ± {margin:.{places}f}%".replace("-", "−")


def _accepted(finding: Finding) -> tuple[str, str]:
    gain = gain_text(finding.gain)
    if finding.step == "probe":
        return (
            f"It corrects the model's errors on held-out rows: gain {gain} in a quick test."
            + _attempt(finding),
            "The full model usually makes more of it. See how it ranks on the leaderboard.",
        )
    return (
        f"The model does better on held-out rows with it: gain {gain}.{_attempt(finding)}",
        "See how it ranks on the leaderboard.",
    )


def _declined(finding: Finding) -> tuple[str, str]:
    if finding.passes_first_bar:
        return (
            f"The evidence would do for a first attempt, but not for this one.{_attempt(finding)}",
            "Small changes and resubmitting won't help. Try another idea, or ask a reviewer.",
        )
    reason = _shortfall(finding.gain)
    if finding.twin:
        reason += f" It mostly repeats “{finding.twin.name}”."
        step = f"Look for what “{finding.twin.name}” misses, or combine it with another column."
    elif finding.known_share < MOSTLY_MISSING:
        reason += f" Only {finding.known_share:.0%} of rows have a value."
        step = "With more rows labelled or filled in, there would be more evidence to judge it on."
    elif finding.strength >= TELLING_ALONE:
        reason += " It is related to the target, but the accepted features tell much the same."
        step = "Try a column that nobody has used, or a ratio or difference of two."
    else:
        step = "Try a column that nobody has used, or combine this one with another."
    return reason + _attempt(finding), step


def _shortfall(gain: Estimate) -> str:
    if gain.error == 0:
        return "No gain: refitted with it, the model makes the same predictions."
    if gain.z > Z_95:
        return f"Gain {gain_text(gain)} is too slight to count on."
    if gain.z < -Z_95:
        return f"Gain {gain_text(gain)}: the model does a little worse with it."
    return f"Gain {gain_text(gain)} is within noise."


def _attempt(finding: Finding) -> str:
    if not finding.earlier_attempts:
        return ""
    return (
        f" This is attempt {finding.earlier_attempts + 1} with this name or these columns, "
        "so the bar was higher."
    )

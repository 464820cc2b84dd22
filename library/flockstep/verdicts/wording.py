"""A finding as a plain reason and a next step."""

from flockstep.stats.estimates import Z_95, Estimate
from flockstep.stats.rounding import measure_text
from flockstep.verdicts.duplicates import Likeness
from flockstep.verdicts.findings import Finding
from flockstep.verdicts.thresholds import TELLING_ALONE

MOSTLY_MISSING = 0.5
NAMED_COMPANIONS = 2
SPEAKS_FOR_ITSELF = 2.6  # standard errors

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
    """The gain and its 95% interval, as the leaderboard writes them."""
    return " ± ".join(measure_text("gain", gain))


def _accepted(finding: Finding) -> tuple[str, str]:
    gain = gain_text(finding.gain)
    if finding.step == "group":
        reason = f"It helps {_together(finding) or 'once the others are left out'}: gain {gain}."
        reason += " Alone it was too weak to tell from luck, so it was tested in a group."
    elif finding.companions:
        reason = "It corrects the model's errors on held-out rows."
        reason += f" Gain {gain}, {_together(finding)}."
    else:
        reason = f"The model does better on held-out rows with it: gain {gain}."
        if finding.gain.z < SPEAKS_FOR_ITSELF:
            reason += " That alone could be luck, but the model's errors follow it as well."
    if finding.second_look:
        reason = f"Accepted on a second look at the declined features. {reason}"
    return reason, "See how it ranks on the leaderboard."


def _declined(finding: Finding) -> tuple[str, str]:
    if finding.short_of_budget:
        return (
            f"{_measured(finding)} would do for a first try. But fruitless tries, dry "
            "runs among them, have spent some of your error budget, so the bar was higher.",
            "Small changes and resubmitting won't help. An accepted feature earns budget back.",
        )
    if finding.step == "picked":
        return (
            "It doesn't stand out alone. It was chosen from many dry runs, so a test together "
            "with others would reward luck.",
            "Submit related ideas as one batch, without trying each first.",
        )
    reason = _shortfall(finding)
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
    if finding.pooled and finding.gain.value > 0:
        step += " It will be accepted yet if it helps together with other declined features."
    return reason, step


def _shortfall(finding: Finding) -> str:
    gain = finding.gain
    if finding.step == "copy":
        return "It doesn't correct the model's errors on held-out rows."
    if finding.step == "passenger":
        return "Others in its batch help together, but it shows no clear part in that."
    if gain.error == 0:
        return "No gain: refitted with it, the model makes the same predictions."
    text = _measured(finding)
    if gain.z > Z_95:
        return f"{text} is too slight to count on."
    if gain.z < -Z_95:
        return f"{text.rstrip(',')}: the model does a little worse."
    return f"{text} is within noise."


def _measured(finding: Finding) -> str:
    text = f"Gain {gain_text(finding.gain)}"
    if finding.stopped_early:
        text += " on the first folds"
    return f"{text}, {_together(finding)}," if finding.companions else text


def _together(finding: Finding) -> str:
    names = [f"“{name}”" for name in finding.companions]
    if len(names) > NAMED_COMPANIONS:
        return f"together with {len(names)} others"
    return f"together with {' and '.join(names)}" if names else ""

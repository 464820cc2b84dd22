"""A finding as a plain reason and a next step."""

from flockstep.stats.estimates import Z_95, Estimate
from flockstep.stats.rounding import measure_text
from flockstep.verdicts.duplicates import Likeness
from flockstep.verdicts.findings import Finding
from flockstep.verdicts.thresholds import TELLING_ALONE

MOSTLY_MISSING = 0.5
NAMED_COMPANIONS = 2
CLEAR_GAIN = 2.6  # standard errors, from which the refit alone would accept a feature

LIKENESS = {
    Likeness.SAME_ORDER: (
        "Same ordering as “{}”, and the model's trees use only the order of a column's values."
    ),
    Likeness.REVERSED_ORDER: "Same ordering as “{}”, reversed, which tells the model nothing new.",
    Likeness.SAME_GROUPS: "Same groups of rows as “{}”, under other names.",
    Likeness.ONE_CATEGORY: "It marks categories of “{}”, which the model can already split on.",
}


def describe(finding: Finding) -> tuple[str, str]:
    """The reason for the verdict, and what to do next."""
    if finding.step == "constant":
        return (
            "The model can't learn from it: it has the same value in every row, "
            "or text that is different in every row.",
            "Look at its values in a dry run. From free text, extract a number or a category.",
        )
    if finding.twin and finding.likeness:
        return (
            LIKENESS[finding.likeness].format(finding.twin.name),
            "Combine it with another column. If yours is the more readable form, ask a reviewer "
            f"to let it replace “{finding.twin.name}”.",
        )
    if finding.step == "refused":
        return finding.hold_reason, "A reviewer will decide. Say in a comment what has changed."
    if finding.status == "held":
        return (
            finding.hold_reason,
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
        reason += " Its own effect was too small to tell from chance, so it was tested in a group."
    elif finding.step == "recent":
        reason = f"It explains some of the model's errors on the latest rows: gain {gain} on the "
        reason += "last fold. Its effect seems to be new, so its gain on all rows may be small."
    elif finding.companions:
        reason = "It explains some of the model's errors on held-out rows."
        reason += f" Gain {gain}, {_together(finding)}."
    else:
        reason = f"The model does better on held-out rows with it: gain {gain}."
        if finding.gain.z < CLEAR_GAIN:
            reason += (
                " That gain alone could be chance, but a second test found that the feature"
                " explains some of the model's errors."
            )
    if finding.second_look:
        reason = f"Accepted on a second look at the declined features. {reason}"
    return reason, "See how it ranks on the leaderboard."


def _declined(finding: Finding) -> tuple[str, str]:
    if finding.short_of_budget:
        return (
            f"{_measured(finding)} would be enough on a first try. But the more features you "
            "try, the likelier one is to pass by chance, so each dry run or declined submission "
            "spends some of your error budget and makes the test stricter.",
            "Try a different idea: small changes won't help. "
            "Each accepted feature restores some of the budget.",
        )
    if finding.step == "picked":
        return (
            "Its own effect is too small to tell from chance. It was not tested in a group: it "
            "was chosen from many dry runs, and the best of many tries look good together even "
            "if they are noise.",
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
        reason += " It is related to the target, but the accepted features carry that information."
        step = "Try a column that nobody has used, or a ratio or difference of two."
    else:
        step = "Try a column that nobody has used, or combine this one with another."
    if finding.pooled and finding.gain.value > 0:
        step += " It will be tested again with other declined features, in case they help together."
    return reason, step


def _shortfall(finding: Finding) -> str:
    gain = finding.gain
    if finding.step == "copy":
        return "It doesn't explain the model's errors on held-out rows."
    if finding.step == "passenger":
        return "Other features in its batch improve the model, but this one adds nothing clear."
    if gain.error == 0:
        return "No gain: refitted with it, the model makes the same predictions."
    text = _measured(finding)
    if gain.z > Z_95:
        return f"{text} is not enough evidence to accept it."
    if gain.z < -Z_95:
        return f"{text.rstrip(',')}: the model does a little worse."
    return f"{text} is within noise."


def _measured(finding: Finding) -> str:
    text = f"Gain {gain_text(finding.gain)}"
    if finding.stopped_early:
        text += " on two of the folds"
    return f"{text}, {_together(finding)}," if finding.companions else text


def _together(finding: Finding) -> str:
    names = [f"“{name}”" for name in finding.companions]
    if len(names) > NAMED_COMPANIONS:
        return f"together with {len(names)} others"
    return f"together with {' and '.join(names)}" if names else ""

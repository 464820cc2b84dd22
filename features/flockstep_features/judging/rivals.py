"""The accepted features that a feature is compared with, in verdicts and for pruning."""

from collections.abc import Sequence

from flockstep_features.models import Feature, Origin


def rivals(batch: Sequence[Feature], accepted: Sequence[Feature]) -> list[Feature]:
    """All the others, except that crowd questions and black boxes are not compared.

    Each is worth having even if the other has the same information: people can read a question,
    and a black box, such as a picture model, works on new rows that nobody has answered for.
    A black box that reads a question's answers has no such advantage, so it is compared with it.
    """
    others = [feature for feature in accepted if feature not in batch]
    if all(feature.origin == Origin.CROWD for feature in batch):
        return [feature for feature in others if feature.readable]
    if not any(feature.readable for feature in batch):
        read = {name for feature in batch for name in feature.inputs}
        return [f for f in others if f.origin != Origin.CROWD or read.intersection(f.inputs)]
    return others

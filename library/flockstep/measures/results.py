"""What the measures return. Pages read these too, so nothing heavy is imported here."""

from dataclasses import dataclass

from flockstep.stats.estimates import Estimate

IDENTICAL = 0.999
LABELS = {"permutation": "Permutation", "gain": "Gain", "shap": "SHAP", "mi": "Mutual information"}
QUESTIONS = {
    "permutation": "How much it is relied on",
    "gain": "What only it can add",
    "shap": "How far it moves predictions",
    "mi": "What it says on its own",
}
MEASURES = tuple(LABELS)


@dataclass(frozen=True)
class Twin:
    feature: int
    similarity: float  # 1 for the same information

    @property
    def identical(self) -> bool:
        return self.similarity >= IDENTICAL


@dataclass(frozen=True)
class FeatureMeasures:
    """Permutation and gain are shares of the loss of a model with no features."""

    permutation: Estimate
    gain: Estimate
    shap: Estimate  # in the target's units, or in log-odds
    mi: Estimate  # in nats
    twins: tuple[Twin, ...] = ()
    joint: Estimate | None = None  # permutation importance together with its twins

    def does_harm(self, floors: "Floors") -> bool:
        """Whether the model would do better without it, by more than a refit's own noise."""
        return self.gain.high < -floors.gain


@dataclass(frozen=True)
class Floors:
    """What a column of random numbers can score."""

    permutation: float
    gain: float
    shap: float
    mi: float

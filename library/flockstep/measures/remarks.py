"""A sentence on why a feature's measures disagree."""

from collections.abc import Sequence

from flockstep.measures.results import FeatureMeasures, Floors


def remark(
    measures: FeatureMeasures, floors: Floors, twin_names: Sequence[str], *, refitted: bool = True
) -> str:
    """Empty when all four agree that it matters. Unless `refitted`, the gain is an estimate."""
    used, needed = (
        measures.permutation.clears(floors.permutation),
        measures.gain.clears(floors.gain),
    )
    moves, related = measures.shap.clears(floors.shap), measures.mi.clears(floors.mi)
    if twin_names and measures.joint is not None:
        names = ", ".join(f"“{name}”" for name in twin_names[:2])
        more = f" and {len(twin_names) - 2} more" if len(twin_names) > 2 else ""
        differs = needed and not measures.twins[0].identical
        likeness = "Close to" if differs else "Can stand in for"
        together = f"{max(measures.joint.value, 0):.1%}"
        return f"{likeness} {names}{more}. Shuffled together, they score {together}."
    if refitted and measures.does_harm(floors):
        return "A model does better without it, because the model learns noise from it."
    if (used or needed) and not related:
        return "Says little alone, but helps beside the others, perhaps through an interaction."
    if used and not needed:
        if refitted:
            return "The model relies on it, but others could make up for it."
        return "The model relies on it. Only a refit can tell whether others could make up for it."
    if used or needed:
        return ""
    if related:
        return "Informative alone, but adds nothing to the others."
    if moves:
        return "Moves predictions without making them better."
    return "No measure tells it from noise."

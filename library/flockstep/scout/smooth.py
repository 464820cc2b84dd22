"""The smooth model: which columns it reads."""

from collections.abc import Collection, Iterator

from flockstep import eng
from flockstep.scout.by_kind import places
from flockstep.scout.names import spaced
from flockstep.scout.suggestions import Idea
from flockstep.scout.survey import PLAIN, Survey
from flockstep.tables.schema import Task

MAX_INPUTS = 24
MIN_INPUTS = 2


def smooth_models(survey: Survey, task: Task, used: Collection[str]) -> Iterator[Idea]:
    """It reads only columns that the model has `used` already, so it can hide no new one."""
    names = [name for name in survey.of_kind(*PLAIN) if name in used]
    place = next((pair for pair in places(survey) if set(pair) <= set(names)), ())
    useful = [name for name in names if survey.importance[name] > 0]
    inputs = tuple(dict.fromkeys([*place, *useful]))[:MAX_INPUTS]
    if task is Task.MULTICLASS or len(inputs) < MIN_INPUTS:
        return
    target = spaced(survey.names.target)
    why = f"A prediction of {target} from smooth curves, which trees can only approximate."
    if place:
        why += " It is corrected by its errors at the nearest places."
    yield Idea(f"smooth model of {target}", why, inputs, eng.SmoothModel(bool(place)))

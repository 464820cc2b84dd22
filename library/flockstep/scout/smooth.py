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
    """Only of columns that are `used` as they are, so that it brings in nothing unseen."""
    names = [name for name in survey.of_kind(*PLAIN) if name in used]
    place = next((pair for pair in places(survey) if set(pair) <= set(names)), ())
    useful = [name for name in names if survey.importance[name] > 0]
    inputs = tuple(dict.fromkeys([*place, *useful]))[:MAX_INPUTS]
    if task is Task.MULTICLASS or len(inputs) < MIN_INPUTS:
        return
    target = spaced(survey.names.target)
    why = f"What the columns foretell of {target} by smooth curves, which trees follow in steps."
    if place:
        why += " It adds how far the nearest places lie above those curves."
    yield Idea(f"smooth model of {target}", why, inputs, eng.SmoothModel(bool(place)))

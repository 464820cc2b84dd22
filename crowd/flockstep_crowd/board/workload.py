"""How much labelling a question takes, and how many questions a study's crowd can take on."""

from dataclasses import dataclass

from flockstep_crowd.models import Study
from flockstep_crowd.studies.items import shuffled_rows
from flockstep_crowd.studies.progress import LABELS_PER_ITEM

SECONDS_PER_ANSWER = 3
VOLUNTEER_SECONDS = 20 * 60
FEWEST_QUESTIONS, MOST_QUESTIONS = 3, 8


@dataclass(frozen=True)
class Workload:
    """`fewest` answers do for one question if a model learns it well, and `most` if none does."""

    fewest: int
    most: int
    people: int  # who share the work; 0 if that isn't known
    questions: int  # how many the board ticks by itself
    seconds: int = SECONDS_PER_ANSWER


def workload_of(study: Study) -> Workload:
    items = max(min(len(shuffled_rows(study)), study.sample_size), 1)
    # A paid panel sends as many people as the budget allows.
    volunteers = study.participants.filter(preview=False, excluded=False)
    people = 0 if study.uses_panel else volunteers.count()
    most = round(items * min(LABELS_PER_ITEM, study.max_votes, people or study.max_votes))
    fewest = items if study.machine_votes else most
    limits = [MOST_QUESTIONS * fewest]
    if people:
        limits.append(people * VOLUNTEER_SECONDS // SECONDS_PER_ANSWER)
    if study.budget:
        limits.append(study.budget - study.spent)
    return Workload(fewest, most, people, max(min(limits) // fewest, FEWEST_QUESTIONS))

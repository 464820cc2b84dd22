"""Filling a study behind the API, through which a million votes would take hours."""

import random

from django.db import connection, transaction
from django.utils import timezone

from flockstep_crowd.models import Label, Participant, Phrase, Reason, Slot, Study, Task
from flockstep_crowd.studies.items import shuffled_rows
from flockstep_platform.projects.store import load_column

LOOKS = ["red", "small", "striped", "broken", "shiny", "round", "dark", "wooden", "tall", "wet"]
PARTS = ["roof", "door", "garden", "window", "chimney", "fence", "porch", "wall", "garage", "path"]
PLACES = ["", "on the left", "at the back", "in front", "upstairs", "near the road", "in the sun"]
REASONS_EACH = 6


@transaction.atomic
def add_reasons(key: str, reasons: int) -> None:
    """Each has two phrases, drawn from some thousands."""
    study, chance = Study.objects.get(key=key), random.Random(0)
    round, rows = study.current_round(), shuffled_rows(study).tolist()
    people = Participant.objects.bulk_create(
        Participant(study=study, number=10_000 + n) for n in range(reasons // REASONS_EACH)
    )
    tasks = Task.objects.bulk_create(
        Task(study=study, participant=person, kind="compare", status="answered", round=round)
        for person in people * REASONS_EACH
    )

    def phrase() -> str:
        words = [*chance.sample(LOOKS, chance.randint(1, 2)), *map(chance.choice, (PARTS, PLACES))]
        return " ".join(words).strip()

    written = Reason.objects.bulk_create(
        Reason(
            task=task,
            round=round,
            participant=task.participant,
            chosen_row=chance.choice(rows),
            other_row=chance.choice(rows),
            correct=chance.random() < 0.7,
            text=f"{phrase()}, {phrase()}",
        )
        for task in tasks
    )
    Phrase.objects.bulk_create(
        Phrase(round=round, reason=reason, participant=reason.participant, text=text)
        for reason in written
        for text in reason.text.split(", ")
    )


@transaction.atomic
def add_votes(key: str, votes: int) -> None:
    """Each vote has a task of its own, and every item is left in doubt."""
    study = Study.objects.get(key=key)
    each = votes // study.slots.count()
    random_key = "gen_random_uuid()" if connection.vendor == "postgresql" else "hex(randomblob(16))"
    columns = [f'"{field.column}"' for field in Task._meta.concrete_fields if not field.primary_key]
    copied = [random_key if column == '"key"' else f"t.{column}" for column in columns]
    with connection.cursor() as cursor:
        if connection.vendor == "postgresql":  # checking each foreign key would take a minute
            cursor.execute("SET LOCAL session_replication_role = replica")
        for number in range(each):
            person = Participant.objects.create(study=study, number=1_000 + number)
            task = person.tasks.create(
                study=study, kind="label", status="answered", closed_at=timezone.now()
            )
            cursor.execute(
                f"INSERT INTO crowd_task ({', '.join(columns)}) SELECT {', '.join(copied)} "
                "FROM crowd_task t, crowd_slot s WHERE t.id = %s AND s.study_id = t.study_id",
                [task.pk],
            )
            cursor.execute(
                "INSERT INTO crowd_label (slot_id, participant_id, task_id, answer) "
                "SELECT id, %s, %s + row_number() OVER (), "
                "CASE WHEN (id * id / 7 + %s) %% 3 = 0 THEN 'yes' ELSE 'no' END "
                "FROM crowd_slot WHERE study_id = %s",
                [person.pk, task.pk, number // 2, study.pk],
            )
        study.slots.update(tier=Slot.DOUBTFUL, votes=each)
        Study.objects.filter(pk=study.pk).update(spent=votes, spent_at_tally=votes)
        if connection.vendor == "postgresql":  # as autovacuum would have done along the way
            cursor.execute("ANALYZE")


@transaction.atomic
def add_learnable_votes(key: str, column: str) -> None:
    """Two people say of a fifth of the items whether this column is above its median."""
    study, chance = Study.objects.get(key=key), random.Random(0)
    values = load_column(study.project, study.project.columns.get(name=column))
    high = (values > values.median()).tolist()
    slots = study.slots.filter(order__lt=study.max_items // 5)
    for number in (1_000, 1_001):
        person = Participant.objects.create(study=study, number=number)
        task = person.tasks.create(study=study, kind="label", status="answered")
        said = {
            pk: high[row] != (chance.random() < 0.03) for pk, row in slots.values_list("pk", "row")
        }
        Label.objects.bulk_create(
            Label(slot_id=pk, participant=person, task=task, answer="yes" if yes else "no")
            for pk, yes in said.items()
        )

"""Filling a study with votes in SQL, since a million through the API would take hours."""

from django.db import connection, transaction
from django.utils import timezone

from flockstep_crowd.models import Participant, Slot, Study, Task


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
                "SELECT id, %s, %s + row_number() OVER (), %s FROM crowd_slot WHERE study_id = %s",
                [person.pk, task.pk, ("yes", "no")[number % 2], study.pk],
            )
        study.slots.update(tier=Slot.DOUBTFUL, votes=each)
        Study.objects.filter(pk=study.pk).update(spent=votes, spent_at_tally=votes)
        if connection.vendor == "postgresql":  # as autovacuum would have done along the way
            cursor.execute("ANALYZE")

from typing import Any

from django.db import migrations

CODES = ("completion_code", "completion_url", "no_work_code", "no_work_url")


def keep_codes(apps: Any, schema_editor: Any) -> None:
    for study in apps.get_model("crowd", "Study").objects.using(schema_editor.connection.alias):
        finishers = study.participants.exclude(outcome="")
        finishers.update(codes={name: getattr(study, name) for name in CODES})


class Migration(migrations.Migration):
    dependencies = [("crowd", "0002_visits_and_corrections")]

    operations = [migrations.RunPython(keep_codes, migrations.RunPython.noop)]

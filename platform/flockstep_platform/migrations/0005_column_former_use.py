from typing import Any

from django.apps.registry import Apps
from django.db import migrations, models


def remember_groups_and_times(apps: Apps, schema_editor: Any) -> None:
    columns = apps.get_model("platform", "Column").objects.using(schema_editor.connection.alias)
    unavailable = columns.filter(use="unavailable")
    unavailable.filter(name=models.F("project__group_column")).update(former_use="group")
    unavailable.filter(name=models.F("project__time_column")).update(former_use="time")


class Migration(migrations.Migration):
    dependencies = [("platform", "0004_upload_project")]

    operations = [
        migrations.AddField(
            model_name="column",
            name="former_use",
            field=models.CharField(default="input", max_length=20),
        ),
        migrations.RunPython(remember_groups_and_times, migrations.RunPython.noop),
    ]

import re
from typing import Any

from django.db import migrations, models

UNIT = re.compile(r"“(.+)” is read as numbers, in (.+)\.")


def recall_units(apps: Any, schema_editor: Any) -> None:
    """The notes of a project's import name its columns' units."""
    projects = apps.get_model("platform", "Project").objects
    for project in projects.using(schema_editor.connection.alias):
        found = filter(None, map(UNIT.fullmatch, project.notes))
        project.formats = {match[1]: {"unit": match[2]} for match in found}
        project.save(using=schema_editor.connection.alias, update_fields=["formats"])


class Migration(migrations.Migration):
    dependencies = [("platform", "0006_rolling_holdout")]

    operations = [
        migrations.AddField("project", "formats", models.JSONField(default=dict)),
        migrations.AddField("relatedtable", "formats", models.JSONField(default=dict)),
        migrations.RunPython(recall_units, migrations.RunPython.noop),
    ]

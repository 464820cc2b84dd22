from typing import Any

from django.db import migrations, models


def recall_from_jobs(apps: Any, schema_editor: Any) -> None:
    """Until now, only the job that added a table knew which columns were left out."""
    database = schema_editor.connection.alias
    jobs = apps.get_model("platform", "Job").objects.using(database)
    tables = apps.get_model("platform", "RelatedTable").objects.using(database)
    for job in jobs.filter(kind="relate", status="done").order_by("pk"):
        table = tables.filter(project=job.project_id, name=job.args["name"])
        table.update(excluded=job.args["exclude"])


class Migration(migrations.Migration):
    dependencies = [("platform", "0002_pending_folder")]

    operations = [
        migrations.AddField("relatedtable", "excluded", models.JSONField(default=list)),
        migrations.RunPython(recall_from_jobs, migrations.RunPython.noop),
    ]

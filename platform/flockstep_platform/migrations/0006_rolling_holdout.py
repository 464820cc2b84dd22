import re
from typing import Any

from django.db import migrations, models

# `where` with anything but one plain word, or with a word for yes or no, has a new meaning.
CHANGED_WHERE = re.compile(r" where .+ is (.*[(\[{\n]|(true|false|yes|no|1)(, last|$))", re.I)


def catch_up(apps: Any, schema_editor: Any) -> None:
    """Features must run for this, so it is left to a job."""

    def stored(model: str) -> Any:
        return apps.get_model("platform", model).objects.using(schema_editor.connection.alias)

    for table in stored("RelatedTable"):
        stored("RelatedTable").filter(pk=table.pk).update(link=table.link | {"lookup": False})
    for project in stored("Project"):
        has_grown = (
            stored("TableVersion").filter(project=project).exclude(n_labelled=project.n_labelled)
        )
        aggregates = stored("Column").filter(project=project, related__isnull=False)
        recompute = any(map(CHANGED_WHERE.search, aggregates.values_list("name", flat=True)))
        if recompute or (project.time_column and has_grown.exists()):
            stored("Job").create(
                kind="catch-up",
                title="Bringing the data up to date",
                project=project,
                args={"recompute": recompute},
            )


class Migration(migrations.Migration):
    dependencies = [("platform", "0005_column_former_use")]

    operations = [
        migrations.AddField("tableversion", "last_sealed", models.PositiveIntegerField(null=True)),
        migrations.AddField("tableversion", "holdout_passed", models.BooleanField(default=False)),
        migrations.RunPython(catch_up, migrations.RunPython.noop),
    ]

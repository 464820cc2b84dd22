from typing import Any

from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import migrations, models


def note_the_present_splits(apps: Any, schema_editor: Any) -> None:
    studies = apps.get_model("crowd", "Study").objects.using(schema_editor.connection.alias)
    for pk, splits in list(studies.values_list("pk", "project__splits_file")):
        studies.filter(pk=pk).update(sampled_splits=splits)


class Migration(migrations.Migration):
    dependencies = [("crowd", "0008_endpoint")]

    operations = [
        # These two only repeated what is counted from the labels.
        migrations.RemoveField("slot", "answer"),
        migrations.RemoveField("slot", "confidence"),
        migrations.AddField("study", "extra_items", models.PositiveIntegerField(default=0)),
        migrations.AddField(
            "study", "sampled_splits", models.CharField(blank=True, max_length=200)
        ),
        migrations.AlterField(
            "study",
            "max_items",
            models.PositiveIntegerField(
                "items to label",
                default=2000,
                validators=[MinValueValidator(1), MaxValueValidator(10_000)],
                help_text="They are drawn at random. Rows that the project gains later add their "
                "share.",
            ),
        ),
        migrations.RunPython(note_the_present_splits),
    ]

from typing import Any

from django.db import migrations, models

MARKS = {"wholly": " (model-labelled)", "partly": " (partly model-labelled)"}


def move_marks_out_of_credit(apps: Any, schema_editor: Any) -> None:
    features = apps.get_model("features", "Feature").objects.using(schema_editor.connection.alias)
    for extent, mark in MARKS.items():
        marked = features.filter(origin="crowd", model_labelled="", credit__endswith=mark)
        for pk, credit in list(marked.values_list("pk", "credit")):
            features.filter(pk=pk).update(credit=credit.removesuffix(mark), model_labelled=extent)


class Migration(migrations.Migration):
    dependencies = [("features", "0007_partial_answers")]

    operations = [
        migrations.AddField(
            "feature",
            "model_labelled",
            models.CharField(
                blank=True,
                choices=[("wholly", "model-labelled"), ("partly", "partly model-labelled")],
                max_length=10,
            ),
        ),
        migrations.RunPython(move_marks_out_of_credit),
    ]

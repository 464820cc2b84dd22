from django.db import migrations, models

MACHINE_VOTES = (
    "It learns from people, who are then asked only where it is in doubt, and to check it. Its "
    "answers are marked as model-labelled. Untick it for people alone."
)
STOP_EARLY = "A question that is unlikely to help waits until the others are answered."


def _on_for_new_studies(
    name: str, label: str, text: str
) -> list[migrations.operations.base.Operation]:
    """Stored studies carry on as they were set up."""
    return [
        migrations.AddField("study", name, models.BooleanField(default=False)),
        migrations.AlterField(
            "study", name, models.BooleanField(default=True, help_text=text, verbose_name=label)
        ),
    ]


class Migration(migrations.Migration):
    dependencies = [("crowd", "0004_column_checks")]

    operations = [
        *_on_for_new_studies("machine_votes", "a model votes too", MACHINE_VOTES),
        *_on_for_new_studies("stop_early", "put unlikely questions last", STOP_EARLY),
        migrations.AddField("study", "vectors", models.JSONField(default=dict)),
        migrations.AddField("cluster", "worth", models.JSONField(default=dict)),
        migrations.AddField("question", "model_only", models.BooleanField(default=False)),
        migrations.AddField("question", "reading", models.JSONField(default=dict)),
        migrations.AddField("question", "record", models.JSONField(default=dict)),
        migrations.AddField("question", "unlikely", models.BooleanField(default=False)),
        migrations.AddField("slot", "model_chances", models.JSONField(default=dict)),
        migrations.AddField("slot", "model_answer", models.CharField(blank=True, max_length=100)),
    ]

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("crowd", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="cluster",
            name="correction",
            field=models.TextField(blank=True),
        ),
        migrations.AddField(
            model_name="cluster",
            name="ticked",
            field=models.BooleanField(null=True),
        ),
        migrations.AddField(
            model_name="participant",
            name="codes",
            field=models.JSONField(default=dict),
        ),
        migrations.AddField(
            model_name="participant",
            name="earlier_answers",
            field=models.PositiveIntegerField(default=0),
        ),
        migrations.CreateModel(
            name="Visit",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("parameters", models.JSONField(default=dict)),
                ("joined_at", models.DateTimeField()),
                ("finished_at", models.DateTimeField(null=True)),
                (
                    "outcome",
                    models.CharField(
                        blank=True,
                        choices=[("completed", "Completed"), ("no work", "No Work")],
                        max_length=20,
                    ),
                ),
                ("answers", models.PositiveIntegerField()),
                (
                    "participant",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="earlier_visits",
                        to="crowd.participant",
                    ),
                ),
            ],
            options={
                "ordering": ["pk"],
            },
        ),
    ]

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("crowd", "0003_codes_of_finishers"),
        ("platform", "0003_related_table_excluded"),
    ]

    operations = [
        migrations.CreateModel(
            name="ColumnCheck",
            fields=[
                (
                    "column",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        related_name="crowd_check",
                        serialize=False,
                        to="platform.column",
                    ),
                ),
                ("version", models.PositiveIntegerField()),
                ("leaky", models.BooleanField()),
            ],
        ),
    ]

from typing import Any

import django.db.models.deletion
from django.conf import settings
from django.db import migrations, models


def pool_the_declined(apps: Any, schema_editor: Any) -> None:
    """Those that were tested for gain, and repeat no other feature."""
    features = apps.get_model("features", "Feature").objects.using(schema_editor.connection.alias)
    features.filter(status="declined", gain_error__gt=0, twin=None).update(pooled=True)


class Migration(migrations.Migration):
    dependencies = [
        ("features", "0004_scout"),
        migrations.swappable_dependency(settings.AUTH_USER_MODEL),
    ]

    operations = [
        migrations.CreateModel(
            name="ErrorBudget",
            fields=[
                (
                    "id",
                    models.BigAutoField(
                        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
                    ),
                ),
                ("contributor", models.TextField(blank=True)),
                ("state", models.JSONField()),
                (
                    "author",
                    models.ForeignKey(
                        null=True,
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to=settings.AUTH_USER_MODEL,
                    ),
                ),
                (
                    "project",
                    models.ForeignKey(
                        on_delete=django.db.models.deletion.CASCADE,
                        related_name="+",
                        to="platform.project",
                    ),
                ),
            ],
        ),
        migrations.AddField("feature", "pooled", models.BooleanField(default=False)),
        migrations.RunPython(pool_the_declined, migrations.RunPython.noop),
    ]

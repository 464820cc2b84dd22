import os
from typing import Any

import django.db.models.deletion
from django.db import migrations, models

import flockstep.embedding_models


def keep_the_model_of_stored_studies(apps: Any, schema_editor: Any) -> None:
    model = os.environ.get("FLOCKSTEP_EMBEDDING_MODEL") or "sentence-transformers/all-MiniLM-L6-v2"
    studies = apps.get_model("crowd", "Study").objects.using(schema_editor.connection.alias)
    studies.update(text_model=model)


def _id() -> Any:
    return models.BigAutoField(
        auto_created=True, primary_key=True, serialize=False, verbose_name="ID"
    )


def _owned_by(model: str, name: str, **options: Any) -> Any:
    return models.ForeignKey(
        on_delete=django.db.models.deletion.CASCADE, related_name=name, to=model, **options
    )


class Migration(migrations.Migration):
    dependencies = [("crowd", "0006_choices_and_languages")]

    operations = [
        migrations.AddField(
            "study",
            "text_model",
            models.TextField(default=flockstep.embedding_models.text_model_name),
        ),
        migrations.AddField("round", "thing", models.JSONField(default=list)),
        migrations.AddField("phrase", "about_chosen", models.BooleanField(null=True)),
        migrations.CreateModel(
            "ReasonFile",
            [
                ("id", _id()),
                ("name", models.TextField()),
                ("digest", models.CharField(max_length=64)),
                ("round", _owned_by("crowd.round", "reason_files")),
            ],
            options={"ordering": ["pk"]},
        ),
        migrations.CreateModel(
            "ImportedReason",
            [
                ("id", _id()),
                ("text", models.TextField()),
                ("writer", models.PositiveIntegerField(null=True)),
                ("item_class", models.TextField(blank=True)),
                ("correct", models.BooleanField(null=True)),
                ("file", _owned_by("crowd.reasonfile", "reasons")),
            ],
        ),
        migrations.AddField(
            "phrase", "imported", _owned_by("crowd.importedreason", "phrases", null=True)
        ),
        migrations.CreateModel(
            "PhraseVector",
            [
                (
                    "phrase",
                    models.OneToOneField(
                        on_delete=django.db.models.deletion.CASCADE,
                        primary_key=True,
                        serialize=False,
                        to="crowd.phrase",
                    ),
                ),
                ("key", models.CharField(max_length=32)),
                ("vector", models.BinaryField()),
            ],
        ),
        migrations.RunPython(keep_the_model_of_stored_studies, migrations.RunPython.noop),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("releases", "0002_release_knows_holdout")]

    operations = [
        migrations.AddField(
            "release", "development_file", models.CharField(blank=True, max_length=200)
        ),
        migrations.AddField("batch", "by_development_fit", models.BooleanField(default=False)),
    ]

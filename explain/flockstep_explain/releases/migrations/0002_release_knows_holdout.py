from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("releases", "0001_initial")]

    operations = [
        migrations.AddField("release", "knows_holdout", models.BooleanField(default=False)),
    ]

from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("features", "0005_error_budgets")]

    operations = [
        migrations.AddField("feature", "companions", models.PositiveIntegerField(default=0)),
    ]

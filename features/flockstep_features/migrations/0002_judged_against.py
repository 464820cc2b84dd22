from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [
        ("features", "0001_initial"),
    ]

    operations = [
        migrations.AddField(
            model_name="feature",
            name="judged_against",
            field=models.PositiveIntegerField(null=True),
        ),
    ]

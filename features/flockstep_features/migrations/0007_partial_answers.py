from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("features", "0006_companions")]

    operations = [migrations.AddField("feature", "partial", models.BooleanField(default=False))]

import django.db.models.deletion
from django.db import migrations, models


class Migration(migrations.Migration):
    dependencies = [("platform", "0003_related_table_excluded")]

    operations = [
        migrations.AddField(
            model_name="upload",
            name="project",
            field=models.ForeignKey(
                null=True,
                on_delete=django.db.models.deletion.CASCADE,
                related_name="+",
                to="platform.project",
            ),
        ),
    ]

from django.db import migrations


class Migration(migrations.Migration):
    """The baseline's scores are now kept with every other stored fit."""

    dependencies = [("explain", "0001_initial")]

    operations = [
        migrations.RemoveField(model_name="board", name="baseline_file"),
        migrations.RemoveField(model_name="board", name="baseline_key"),
    ]

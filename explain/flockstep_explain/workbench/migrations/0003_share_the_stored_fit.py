from django.db import migrations


class Migration(migrations.Migration):
    dependencies = [("workbench", "0002_an_expectation_for_each_class")]

    operations = [
        migrations.RemoveField(model_name="snapshot", name="models_file"),
        migrations.RemoveField(model_name="snapshot", name="scores_file"),
    ]

from typing import Any

from django.db import migrations
from django.db.models import F


def move_replacements(apps: Any, schema_editor: Any) -> None:
    """The log has a replaced feature's retirement, and then its replacement's acceptance."""
    Event = apps.get_model("features", "Event")
    Feature = apps.get_model("features", "Feature")
    Job = apps.get_model("platform", "Job")
    Project = apps.get_model("platform", "Project")
    alias = schema_editor.connection.alias  # a backup is migrated apart, before it is restored
    replaced = Event.objects.using(alias).filter(
        action="retired", reason__startswith="Replaced by “"
    )
    for event in replaced.order_by("pk"):
        later = (
            Event.objects.using(alias)
            .filter(project=event.project_id, pk__gt=event.pk)
            .order_by("pk")
        )
        original, following = event.feature, later.first()
        if not (original.baseline and following and following.feature):
            continue
        if event.reason.startswith(f"Replaced by “{following.feature.name}”: "):
            Feature.objects.using(alias).filter(pk=following.feature_id).update(baseline=True)
            original.flags = [flag for flag in original.flags if flag != "redundant"]
            original.save(update_fields=["flags"])
    # Their stored scores were measured from another baseline.
    retired = Feature.objects.using(alias).filter(baseline=True, status="retired")
    stale = Project.objects.using(alias).filter(pk__in=retired.values("project"))
    stale.update(revision=F("revision") + 1)
    for project in stale:
        Job.objects.using(alias).create(
            kind="score-features", title="Scoring the features", project=project
        )


class Migration(migrations.Migration):
    dependencies = [("features", "0002_judged_against")]

    operations = [migrations.RunPython(move_replacements, migrations.RunPython.noop)]

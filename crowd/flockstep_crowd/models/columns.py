from django.db import models

from flockstep_platform.models import Column


class ColumnCheck(models.Model):
    """Whether a column gives the target away. One that has no check is never shown."""

    column = models.OneToOneField(
        Column, on_delete=models.CASCADE, primary_key=True, related_name="crowd_check"
    )
    version = models.PositiveIntegerField()  # of the data that was checked
    leaky = models.BooleanField()

    def __str__(self) -> str:
        return f"Check of {self.column}"

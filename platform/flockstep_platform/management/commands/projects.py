from typing import Any

from flockstep_platform.management.base import FlockstepCommand
from flockstep_platform.management.printing import print_csv
from flockstep_platform.models import Project

FIELDS = ["slug", "name", "target", "task", "n_rows", "n_labelled", "n_holdout", "version"]


class Command(FlockstepCommand):
    help = "Print the projects as CSV."

    def handle(self, *args: Any, **options: Any) -> None:
        projects = Project.objects.order_by("slug").values_list(*FIELDS)
        print_csv(self.stdout, FIELDS, projects)

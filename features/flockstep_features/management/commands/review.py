from argparse import ArgumentParser
from typing import Any

from flockstep_features.job_kinds import FLAG_BASELINE
from flockstep_features.review.decisions import open_decisions, review_queue
from flockstep_platform.jobs.runner import finish
from flockstep_platform.management.base import FlockstepCommand, find_project
from flockstep_platform.management.printing import print_csv

HEADER = ["id", "name", "status", "author", "gain", "flags", "message", "decisions"]


class Command(FlockstepCommand):
    help = "Print the features that wait for a reviewer as CSV, with the possible decisions."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")

    def handle(self, *args: Any, **options: Any) -> None:
        project = find_project(options["project"])
        finish(project.jobs.filter(kind=FLAG_BASELINE.name))
        rows = [
            [
                feature.pk,
                feature.name,
                feature.status,
                feature.marked_credit,
                feature.gain,
                " ".join(feature.flags),
                feature.leak_concern or feature.pruning_reason or feature.message,
                " ".join(open_decisions(feature)),
            ]
            for feature in review_queue(project)
        ]
        print_csv(self.stdout, HEADER, rows)

from argparse import ArgumentParser
from typing import Any

from flockstep.naming import find_feature
from flockstep_features.models import Feature
from flockstep_features.review.decisions import Decision, decide
from flockstep_platform.command_line import printable
from flockstep_platform.jobs.runner import finish
from flockstep_platform.management.base import FlockstepCommand, find_project


class Command(FlockstepCommand):
    help = "Accept, decline, keep, retire or restore a feature."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("feature", help="the feature's name or id")
        parser.add_argument("decision", choices=Decision.values)
        parser.add_argument("--reason", required=True, metavar="TEXT", help="recorded in the log")
        parser.add_argument(
            "--replaces", metavar="FEATURE", help="an accepted feature to retire in its favour"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        features = find_project(options["project"]).features
        names = dict(features.listed().values_list("pk", "name"))

        def found(typed: str) -> Feature:
            return features.get(pk=find_feature(typed, names))

        feature, decision = found(options["feature"]), Decision(options["decision"])
        decide(
            feature=feature,
            decision=decision,
            reason=options["reason"],
            reviewer=None,
            replaces=None if options["replaces"] is None else found(options["replaces"]),
        )
        if decision in (Decision.ACCEPT, Decision.RESTORE):
            finish(feature.judging())  # computes its values again if they may be out of date
        feature.refresh_from_db()
        self.stdout.write(printable(f"“{feature.name}” is {feature.status}."))

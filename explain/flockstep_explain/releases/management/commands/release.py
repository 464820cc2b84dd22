import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from flockstep.errors import InputError
from flockstep.model.startup import import_lightgbm_alone
from flockstep.release.saving import prepare_folder
from flockstep.releasing.conclusions import ALL, ROWS
from flockstep_explain.releases.findings import ROUTES
from flockstep_explain.releases.services import released_crowd_columns, start_release
from flockstep_explain.releases.wording import headline, release_json
from flockstep_explain.releases.writing import write_folder
from flockstep_features import sandbox
from flockstep_features.job_kinds import FLAG_BASELINE, JUDGE, SECOND_LOOK
from flockstep_platform.jobs.runner import finish
from flockstep_platform.jobs.unasked import safe_to_run
from flockstep_platform.management.base import FlockstepCommand, find_project
from flockstep_platform.models import Job, Project


class Command(FlockstepCommand):
    help = "Freeze the accepted set and its model, score the holdout, and write the folder."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--out", required=True, type=Path, metavar="DIR")
        parser.add_argument("--note", default="", help="what is new in it")
        parser.add_argument(
            "--crowd",
            choices=list(ROUTES),
            help="how new rows get crowd features (a good stand-in, or else people)",
        )
        parser.add_argument(
            "--quick", action="store_true", help="ship the leaderboard's quick model"
        )
        parser.add_argument(
            "--readable", action="store_true", help="leave out black boxes, and say what that costs"
        )
        parser.add_argument(
            "--rows",
            choices=ROWS,
            default=ALL,
            help="what to fit it on (all; contributors always get a fit without the holdout)",
        )
        parser.add_argument(
            "--number", type=int, help="write this earlier release, and leave the holdout shut"
        )
        parser.add_argument("--json", action="store_true", help="print its findings as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        project, out, number = find_project(options["project"]), options["out"], options["number"]
        prepare_folder(out)  # first, so that a bad folder doesn't cost an opening of the holdout
        if number is None:
            number = self._make(
                project,
                options["crowd"],
                note=options["note"],
                quick=options["quick"],
                readable=options["readable"],
                rows=options["rows"],
            )
        release = project.releases.filter(number=number).first()
        if release is None:
            raise InputError(f"{project} has no release {number}.")
        write_folder(release, out)
        for warning in release.findings["warnings"]:
            self.note(warning)
        written = f"Wrote release {number} to {out}. {headline(release)}"
        self.stdout.write(json.dumps(release_json(release)) if options["json"] else written)

    def _make(self, project: Project, route: str | None, **options: Any) -> int:
        code = project.features.accepted().exclude(source="").values_list("source", flat=True)
        if code:
            sandbox.warm_up(*code)
        import_lightgbm_alone()
        waiting = project.jobs.filter(kind__in=[JUDGE.name, FLAG_BASELINE.name, SECOND_LOOK.name])
        finish(safe_to_run(waiting, self.note))
        crowd = dict.fromkeys(released_crowd_columns(project), route) if route else {}
        job = start_release(project=project, user=None, crowd=crowd, **options)
        finish(Job.objects.filter(pk=job.pk))
        job.refresh_from_db()
        if job.status != Job.Status.DONE:
            raise InputError(f"No release was made. {job.message}")
        return int(job.result["release"])

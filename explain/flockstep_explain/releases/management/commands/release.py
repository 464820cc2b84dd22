import json
from argparse import ArgumentParser
from pathlib import Path
from typing import Any

from flockstep.errors import InputError
from flockstep.model.startup import import_lightgbm_alone
from flockstep_explain.releases.findings import ROUTES
from flockstep_explain.releases.services import released_crowd_columns, start_release
from flockstep_explain.releases.wording import headline, release_json
from flockstep_explain.releases.writing import write_folder
from flockstep_features import sandbox
from flockstep_features.job_kinds import FLAG_BASELINE, JUDGE
from flockstep_platform.jobs.runner import finish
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
            "--number", type=int, help="write this earlier release, and leave the holdout shut"
        )
        parser.add_argument("--json", action="store_true", help="print its findings as JSON")

    def handle(self, *args: Any, **options: Any) -> None:
        project, out, number = find_project(options["project"]), options["out"], options["number"]
        _prepare(out)  # first, so that a bad folder doesn't cost an opening of the holdout
        if number is None:
            number = self._make(project, options["note"], options["crowd"])
        release = project.releases.filter(number=number).first()
        if release is None:
            raise InputError(f"{project} has no release {number}.")
        write_folder(release, out)
        for warning in release.findings["warnings"]:
            self.note(warning)
        written = f"Wrote release {number} to {out}. {headline(release)}"
        self.stdout.write(json.dumps(release_json(release)) if options["json"] else written)

    def _make(self, project: Project, note: str, route: str | None) -> int:
        code = project.features.accepted().exclude(source="").values_list("source", flat=True)
        if code:
            sandbox.warm_up(*code)
        import_lightgbm_alone()
        finish(project.jobs.filter(kind__in=[JUDGE.name, FLAG_BASELINE.name]))
        crowd = dict.fromkeys(released_crowd_columns(project), route) if route else {}
        job = start_release(project=project, user=None, note=note, crowd=crowd)
        finish(Job.objects.filter(pk=job.pk))
        job.refresh_from_db()
        if job.status != Job.Status.DONE:
            raise InputError(f"No release was made. {job.message}")
        return int(job.result["release"])


def _prepare(out: Path) -> None:
    if out.is_file():
        raise InputError(f"“{out}” is a file. Give --out a folder.")
    out.mkdir(parents=True, exist_ok=True)
    if not (out / "release.json").is_file():
        for name in ("model.txt", "report.html", "README.txt", "requirements.txt", "features"):
            if (out / name).exists():
                raise InputError(f"“{out / name}” would be overwritten. Give --out a new folder.")

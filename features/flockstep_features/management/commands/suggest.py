import json
import math
from argparse import ArgumentParser, ArgumentTypeError
from itertools import count
from pathlib import Path
from typing import Any

from django.utils.text import slugify

from flockstep.errors import InputError
from flockstep_features.models import Feature, Status, Suggestion
from flockstep_features.scout.services import USUAL_SECONDS, start_search
from flockstep_features.scout.submitting import judging_of, submit_suggestions
from flockstep_features.submitting.stalled import why_unjudged
from flockstep_platform.command_line import printable
from flockstep_platform.jobs.runner import finish
from flockstep_platform.management.base import FlockstepCommand, find_project
from flockstep_platform.models import Job, Project

SUGGESTED = ("name", "why", "inputs", "readable", "source")
JUDGED = ("status", "message", "next_step", "gain", "gain_error", "flags")


class Command(FlockstepCommand):
    help = "Have Scout search for features, and print them. Only --submit changes the model."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument("--submit", action="store_true", help="submit them as one batch")
        parser.add_argument("--out", type=Path, metavar="DIR", help="write each to a .py file")
        parser.add_argument(
            "--seconds",
            type=_seconds,
            default=USUAL_SECONDS,
            metavar="N",
            help=f"the search's time limit (default: {USUAL_SECONDS:g})",
        )
        parser.add_argument("--json", action="store_true", help="print a line of JSON for each")

    def handle(self, *args: Any, **options: Any) -> None:
        project, out = find_project(options["project"]), options["out"]
        if out is not None:
            if out.is_file():
                raise InputError(f"“{out}” is a file. Give --out a folder.")
            out.mkdir(parents=True, exist_ok=True)
        suggestions = self._search(project, options["seconds"])
        if not suggestions:
            self.note("Scout found nothing to add.")
            return
        reports = [{key: getattr(one, key) for key in SUGGESTED} for one in suggestions]
        if out is not None:
            for number, (report, one) in enumerate(zip(reports, suggestions, strict=True), 1):
                report["file"] = str(_write(out, number, one))
        if options["submit"]:
            for report, feature in zip(reports, _submit(project, suggestions), strict=True):
                report |= {key: getattr(feature, key) for key in JUDGED}
        for report in reports:
            self.stdout.write(json.dumps(report) if options["json"] else _in_words(report))
        if not options["submit"]:
            self.note(f"To have them judged: flockstep suggest {project.slug} --submit")

    def _search(self, project: Project, seconds: float) -> list[Suggestion]:
        from flockstep.model.startup import import_lightgbm_alone

        import_lightgbm_alone()
        job = start_search(project=project, user=None, seconds=seconds)
        finish(Job.objects.filter(pk=job.pk))
        job.refresh_from_db()
        if job.status != Job.Status.DONE:
            raise InputError(f"The search did not finish. {job.message}")
        for note in job.result["notes"]:
            self.note(note)
        return list(project.suggestions.all())


def _seconds(text: str) -> float:
    if not 0 < float(text) < math.inf:
        raise ArgumentTypeError(f"{text} is not a number of seconds above zero")
    return float(text)


def _write(folder: Path, number: int, suggestion: Suggestion) -> Path:
    """Write the suggestion to a numbered file, without overwriting one whose content differs."""
    stem = f"{number:02}_{slugify(suggestion.name).replace('-', '_')[:60]}".rstrip("_")
    source = suggestion.source.encode()
    paths = (folder / (f"{stem}_{copy}.py" if copy > 1 else f"{stem}.py") for copy in count(1))
    path = next(path for path in paths if not path.exists() or path.read_bytes() == source)
    path.write_bytes(source)
    return path


def _submit(project: Project, suggestions: list[Suggestion]) -> list[Feature]:
    from flockstep_features import sandbox

    sandbox.warm_up(*(one.source for one in suggestions))
    features = submit_suggestions(project=project, user=None, ids=[one.pk for one in suggestions])
    try:
        finish(judging_of(features))
        for feature in features:
            feature.refresh_from_db()
    finally:
        project.features.filter(pk__in=[f.pk for f in features], status=Status.PENDING).delete()
    if why := next(filter(None, map(why_unjudged, features)), ""):
        raise InputError(why)
    return features


def _in_words(report: dict[str, Any]) -> str:
    name = report["name"] + ("" if report["readable"] else " [black box]")
    title = ": ".join(filter(None, [report.get("file"), name, report.get("status")]))
    details = [report["why"], *report.get("message", "").splitlines()]
    return "\n  ".join(map(printable, [title, *details]))

import json
from argparse import ArgumentParser
from typing import Any

from flockstep_features.sources import SourceFile, read_sources
from flockstep_features.submissions import submit_source
from flockstep_platform.command_line import existing_path, printable
from flockstep_platform.errors import InputError
from flockstep_platform.jobs.runner import finish
from flockstep_platform.management.base import FlockstepCommand, find_project
from flockstep_platform.models import Job, Project

KEYS = ("name", "status", "message", "next_step", "line", "gain", "gain_error", "flags", "printed")


class Command(FlockstepCommand):
    help = "Judge feature files, in order. Any verdict exits 0."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument(
            "files",
            nargs="+",
            type=existing_path,
            metavar="file",
            help="a .py file, or a Ballet project's contrib folder, or a ZIP of one",
        )
        parser.add_argument("--dry-run", action="store_true", help="judge, but change nothing")
        parser.add_argument("--json", action="store_true", help="print a line of JSON per file")
        parser.add_argument("--author", default="", help="the name to credit")

    def handle(self, *args: Any, **options: Any) -> None:
        project = find_project(options["project"])
        sources = [source for path in options["files"] for source in read_sources(path)]

        from flockstep_features import sandbox
        from flockstep_features.reference.startup import import_lightgbm_alone

        sandbox.warm_up(*(source.text for source in sources))
        import_lightgbm_alone()
        from flockstep_features.dry_runs import dry_run

        for source in sources:
            if options["dry_run"]:
                outcome = dry_run(project, source.text, source.name)
            else:
                outcome = _submit(project, source, options["author"])
            report = {"file": source.file} | {key: outcome[key] for key in KEYS}
            words = _in_words(report, is_dry_run=options["dry_run"])
            self.stdout.write(json.dumps(report) if options["json"] else words)
            self.stdout.flush()


def _submit(project: Project, source: SourceFile, author: str) -> dict[str, Any]:
    feature = submit_source(
        project=project, source=source.text, credit=source.author or author, name=source.name
    )
    job = feature.judging()
    finish(job)
    if (ended := job.get()).status != Job.Status.DONE:
        feature.delete()
        raise InputError(f"{source.file} was not judged. {ended.message}")
    feature.refresh_from_db()
    return vars(feature)


def _in_words(report: dict[str, Any], *, is_dry_run: bool) -> str:
    status = f"would be {report['status']}" if is_dry_run else report["status"]
    place = f"{report['file']}:{report['line']}" if report["line"] else report["file"]
    printed = [f"| {line}" for line in report["printed"].splitlines()]
    details = filter(None, [*report["message"].splitlines(), report["next_step"], *printed])
    return "\n  ".join(map(printable, [f"{place}: {report['name']}: {status}", *details]))

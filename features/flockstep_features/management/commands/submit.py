import json
from argparse import ArgumentParser
from typing import Any

from flockstep.errors import InputError
from flockstep_features.models import Feature, Status
from flockstep_features.submitting.sources import (
    UNREADABLE_ADVICE,
    SourceFile,
    read_sources,
    require_readable,
)
from flockstep_features.submitting.stalled import why_unjudged
from flockstep_features.submitting.submissions import still_standing, submit_file
from flockstep_platform.command_line import existing_path, printable
from flockstep_platform.jobs.runner import finish
from flockstep_platform.management.base import FlockstepCommand, find_project
from flockstep_platform.models import Project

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
        require_readable(sources)

        from flockstep.model.startup import import_lightgbm_alone
        from flockstep_features import sandbox

        sandbox.warm_up(*(source.text for source in sources))
        import_lightgbm_alone()

        for source in sources:
            if options["dry_run"]:
                outcome = _try(project, source)
            else:
                outcome = _submit(project, source, options["author"])
            report = {"file": source.file} | {key: outcome[key] for key in KEYS}
            words = _in_words(report, is_dry_run=options["dry_run"])
            self.stdout.write(json.dumps(report) if options["json"] else words)
            self.stdout.flush()


def _try(project: Project, source: SourceFile) -> dict[str, Any]:
    from flockstep_features.judging.dry_runs import dry_run

    if not source.problem:
        return dry_run(project, source.text, source.name)
    unread = Feature(
        name=source.name, status=Status.INVALID, message=source.problem, next_step=UNREADABLE_ADVICE
    )
    return vars(unread)


def _submit(project: Project, source: SourceFile, author: str) -> dict[str, Any]:
    sent = still_standing(project, source.text, None, [source.author or author])
    if sent and sent.status != Status.PENDING:
        # No second copy is recorded. That of an accepted feature is told that it is one.
        return _try(project, source) if sent.status == Status.ACCEPTED else vars(sent)
    feature = submit_file(project=project, file=source, credit=author)
    try:
        finish(feature.judging())
        feature.refresh_from_db()
    finally:
        project.features.filter(pk=feature.pk, status=Status.PENDING).delete()
    if why := why_unjudged(feature):
        raise InputError(f"{source.file}: {why}")
    return vars(feature)


def _in_words(report: dict[str, Any], *, is_dry_run: bool) -> str:
    status = f"would be {report['status']}" if is_dry_run else report["status"]
    place = f"{report['file']}:{report['line']}" if report["line"] else report["file"]
    printed = [f"| {line}" for line in report["printed"].splitlines()]
    details = filter(None, [*report["message"].splitlines(), report["next_step"], *printed])
    return "\n  ".join(map(printable, [f"{place}: {report['name']}: {status}", *details]))

import json
from argparse import ArgumentParser
from collections.abc import Sequence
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
from flockstep_features.submitting.submissions import (
    credited,
    in_batches,
    still_standing,
    submit_batch,
)
from flockstep_platform.command_line import existing_path, printable
from flockstep_platform.jobs.runner import finish
from flockstep_platform.management.base import FlockstepCommand, find_project
from flockstep_platform.models import Project

KEYS = (
    "name",
    "status",
    "message",
    "next_step",
    "line",
    "gain",
    "gain_error",
    "companions",
    "flags",
    "printed",
)


class Command(FlockstepCommand):
    help = "Submit feature files as one batch, and print the verdicts. Any verdict exits 0."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument(
            "files",
            nargs="+",
            type=existing_path,
            metavar="file",
            help="a .py file, or a Ballet project's contrib folder, or a ZIP of one",
        )
        parser.add_argument(
            "--dry-run", action="store_true", help="print verdicts, but store no feature"
        )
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

        judge = _try if options["dry_run"] else _submit
        for batch in in_batches(sources):
            for source, outcome in zip(
                batch, judge(project, batch, options["author"]), strict=True
            ):
                report = {"file": source.file} | {key: outcome[key] for key in KEYS}
                words = _in_words(report, is_dry_run=options["dry_run"])
                self.stdout.write(json.dumps(report) if options["json"] else words)
            self.stdout.flush()


def _try(project: Project, sources: Sequence[SourceFile], author: str) -> list[dict[str, Any]]:
    from flockstep_features.judging.dry_runs import try_batch

    batch = [
        Feature(
            project=project, name=s.name, source=s.text, credit=credited(s.author or author, None)
        )
        for s in sources
        if not s.problem
    ]
    reports = iter(try_batch(project, batch))
    return [_unread(source) if source.problem else next(reports) for source in sources]


def _unread(source: SourceFile) -> dict[str, Any]:
    why = {"message": source.problem, "next_step": UNREADABLE_ADVICE}
    return vars(Feature(name=source.name, status=Status.INVALID, **why))


def _submit(project: Project, sources: Sequence[SourceFile], author: str) -> list[dict[str, Any]]:
    """Submit each source only once. Resending an accepted feature gets a "duplicate" verdict."""
    judged: dict[tuple[str, str], Feature] = {}
    new: dict[tuple[str, str], SourceFile] = {}
    keys = [(source.text or source.file, source.author or author) for source in sources]
    for key, source in zip(keys, sources, strict=True):
        sent = still_standing(project, source.text, None, [source.author or author])
        if sent and sent.status != Status.PENDING:
            judged[key] = sent
        else:
            new.setdefault(key, source)
    judged |= zip(new, _judged(project, list(new.values()), author), strict=True)

    outcomes = []
    for key, source in zip(keys, sources, strict=True):
        is_copy = new.pop(key, None) is None and judged[key].status == Status.ACCEPTED
        outcomes.append(_try(project, [source], author)[0] if is_copy else vars(judged[key]))
    return outcomes


def _judged(project: Project, sources: Sequence[SourceFile], author: str) -> list[Feature]:
    features = submit_batch(project=project, files=sources, credit=author)
    try:
        for feature in features:
            finish(feature.judging())
            feature.refresh_from_db()
    finally:
        project.features.filter(pk__in=[f.pk for f in features], status=Status.PENDING).delete()
    files = [s.file for s, f in zip(sources, features, strict=True) if f.status == Status.PENDING]
    if why := next(filter(None, map(why_unjudged, features)), ""):
        raise InputError(f"{files[0]}{' and the rest of its batch' if files[1:] else ''}: {why}")
    return features


def _in_words(report: dict[str, Any], *, is_dry_run: bool) -> str:
    status = f"would be {report['status']}" if is_dry_run else report["status"]
    place = f"{report['file']}:{report['line']}" if report["line"] else report["file"]
    printed = [f"| {line}" for line in report["printed"].splitlines()]
    details = filter(None, [*report["message"].splitlines(), report["next_step"], *printed])
    return "\n  ".join(map(printable, [f"{place}: {report['name']}: {status}", *details]))

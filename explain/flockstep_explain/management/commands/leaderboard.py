import json
from argparse import ArgumentParser
from dataclasses import astuple
from typing import Any

from django.db.models import QuerySet

from flockstep.errors import InputError
from flockstep.measures.refits import is_small
from flockstep.measures.results import LABELS, MEASURES
from flockstep.model.startup import import_lightgbm_alone
from flockstep.stats.estimates import Estimate
from flockstep.stats.rounding import measure_text
from flockstep_explain.job_kinds import RESCORE, SCORE, SETTLE
from flockstep_explain.leaderboard.drawing import headline_text
from flockstep_explain.leaderboard.report import report
from flockstep_explain.leaderboard.services import start_scoring
from flockstep_explain.leaderboard.standings import Entry, Standings, is_in_doubt, load_standings
from flockstep_features.job_kinds import FLAG_BASELINE, JUDGE, SECOND_LOOK
from flockstep_features.models import Status
from flockstep_platform.command_line import printable
from flockstep_platform.jobs.runner import finish
from flockstep_platform.jobs.unasked import safe_to_run
from flockstep_platform.management.base import FlockstepCommand, find_project
from flockstep_platform.models import Job, Project

WAITED_FOR = [JUDGE.name, FLAG_BASELINE.name, SECOND_LOOK.name, SCORE.name, RESCORE.name]


class Command(FlockstepCommand):
    help = "Print every feature's scores, after finishing any scoring that is pending."

    def add_arguments(self, parser: ArgumentParser) -> None:
        parser.add_argument("project")
        parser.add_argument(
            "--refresh", action="store_true", help="refit and rescore the accepted set"
        )
        parser.add_argument(
            "--exact",
            action="store_true",
            help="refit for exact gains and proposed prunings, however large the table",
        )
        parser.add_argument("--json", action="store_true", help="print JSON")
        parser.add_argument("--sort", choices=[*MEASURES, "name"], default=MEASURES[0])

    def handle(self, *args: Any, **options: Any) -> None:
        project = find_project(options["project"])
        if options["refresh"]:
            start_scoring(project=project, afresh=True)
        jobs = safe_to_run(project.jobs.filter(kind__in=WAITED_FOR), self.note)
        standings = self._current_standings(project, jobs)
        if standings.board.refitted_revision != standings.board.revision:
            in_full = options["exact"] or _is_small(standings)
            doubts = any(is_in_doubt(entry.feature) for entry in standings.entries)
            if in_full or (doubts and not options["refresh"]):
                self._settle(project, in_full=in_full)
                standings = self._current_standings(project, jobs)
        entries = standings.select(sort=options["sort"])
        as_json = options["json"]
        self.stdout.write(
            json.dumps(report(standings, entries)) if as_json else _table(standings, entries)
        )

    def _current_standings(self, project: Project, jobs: QuerySet[Job]) -> Standings:
        """Score until nothing is stale. New verdicts may arrive meanwhile, so this loops."""
        while True:
            idle = not jobs.filter(status__in=Job.UNFINISHED).exists()
            if idle and not (standings := load_standings(project)).stale:
                return standings
            scoring = start_scoring(project=project)
            self._finish(jobs)
            _require_done(scoring)
            if load_standings(project).stale:
                rescoring = RESCORE.start("Rescoring older declines", project=project)
                self._finish(jobs)
                _require_done(rescoring)

    def _settle(self, project: Project, *, in_full: bool) -> None:
        """Run the refits now: without a server, there is no worker to run them later."""
        job = SETTLE.start("Refitting for exact gains", project=project, in_full=in_full)
        self._finish(project.jobs.filter(pk=job.pk))

    def _finish(self, jobs: QuerySet[Job]) -> None:
        import_lightgbm_alone()
        from flockstep.compute.compiling import telling_of_compiling

        with telling_of_compiling(self.note):
            finish(jobs, announce=self.note)


def _require_done(job: Job) -> None:
    job.refresh_from_db()
    if job.can_retry:
        raise InputError(f"The features were not scored. {job.message}")


def _is_small(standings: Standings) -> bool:
    project = standings.project
    outputs = len(project.classes) if len(project.classes) > 2 else 1
    accepted = standings.select(status=Status.ACCEPTED)
    return is_small(rows=project.n_development, features=len(accepted), outputs=outputs)


def _table(standings: Standings, entries: list[Entry]) -> str:
    text, project = headline_text(standings), standings.project
    assert text is not None and standings.floors is not None
    steps = {"baseline": text.baseline, "with Scout": text.with_scout, "readable": text.readable}
    earlier = ", ".join(f"{step} {score}" for step, score in steps.items() if score)
    headline = (
        f"{standings.metric.label} {text.now} ± {text.margin} ({earlier}), "
        f"cross-validated on {project.n_development:,} rows"
        + (f"; {project.n_holdout:,} more are in the holdout" if project.n_holdout else "")
    )
    rows = [["Status", *(LABELS | {"mi": "MI"}).values(), "Feature"]]
    floors = [Estimate(floor, floor / 10) for floor in astuple(standings.floors)]  # to two figures
    noise = [measure_text(name, floor)[0] for name, floor in zip(MEASURES, floors, strict=True)]
    for entry in entries:
        texts = (measure_text(name, getattr(entry.measures, name)) for name in MEASURES)
        name = printable(entry.feature.name)
        marks = [*entry.flags, *([] if entry.feature.readable else ["black box"])]
        flags = f" [{', '.join(marks)}]" if marks else ""
        cells = dict(zip(MEASURES, map(" ± ".join, texts), strict=True))
        cells["gain"] = cells["gain"] if entry.gain_refitted else f"≈ {cells['gain']}"
        rows.append([entry.feature.status, *cells.values(), name + flags])
    rows.append(["", *noise, "(what noise can score)"])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = [
        "  ".join([status.ljust(widths[0]), *map(str.rjust, cells, widths[1:]), name])
        for status, *cells, name in rows
    ]
    if not all(entry.gain_refitted for entry in entries):
        lines += ["", "≈ is a quick estimate. --exact refits for the leading features' gains."]
    return "\n".join([headline, "", *lines])

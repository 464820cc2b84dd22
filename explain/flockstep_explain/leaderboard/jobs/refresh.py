"""Bring a project's scores up to date: the accepted set first, then held and declined features."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cached_property
from itertools import count
from typing import Any

from flockstep.measures.refits import RECENT_DECLINES
from flockstep.measures.results import FeatureMeasures
from flockstep.measures.scoring import Scorer
from flockstep.model.design import Design
from flockstep.model.quick import Reference, fit_design
from flockstep.stats.estimates import Estimate
from flockstep.stats.metrics import evaluate
from flockstep.tables.problem import Problem
from flockstep_explain.job_kinds import REFIT, SPARE_RESCORE
from flockstep_explain.leaderboard.jobs.fitting import Fitting, Outdated
from flockstep_explain.leaderboard.jobs.pruning import withdraw_doubtful
from flockstep_explain.leaderboard.standings import is_current, ranked_features
from flockstep_explain.models import Score
from flockstep_explain.workbench.services import keep_workbench_current
from flockstep_features.models import Feature, Status
from flockstep_features.stored.fits import fit_key, reference_of, store_fit
from flockstep_platform.jobs.kinds import kinds_in
from flockstep_platform.jobs.queue import Lane
from flockstep_platform.jobs.run import Run
from flockstep_platform.models import Job

BEYOND_DOUBT = 3  # standard errors


def refresh_scores(run: Run) -> None:
    refresh = _Refresh(run)
    with suppress(Outdated):
        ranked = list(ranked_features(refresh.project))
        stale = [feature for feature in ranked if not is_current(feature, refresh.revision)]
        if refresh.board.revision != refresh.revision or set(stale) & set(refresh.accepted):
            refresh.score_accepted()
        later = _old_declines(ranked) & set(stale)
        refresh.score_others([f for f in stale if f.status != Status.ACCEPTED and f not in later])
        if ranked or refresh.board.growth:
            with run.fenced():
                REFIT.start("Refitting for exact gains and credit", project=refresh.project)
                if later:
                    SPARE_RESCORE.start("Rescoring older declines", project=refresh.project)


def rescore_declined(run: Run) -> None:
    """Newest first. In spare time it goes to the back of the queue when other work is waiting."""
    refresh = _Refresh(run)
    if refresh.board.revision != refresh.revision:
        return  # a refresh is on its way, and will start this again
    declined = ranked_features(refresh.project).filter(status=Status.DECLINED)
    stale = [f.pk for f in declined.reverse() if not is_current(f, refresh.revision)]
    spare = Job.objects.filter(kind__in=kinds_in(Lane.SPARE))
    # A project runs one spare job at a time, so giving way to a busy one would not help it.
    busy = spare.filter(status=Job.Status.RUNNING).exclude(project=refresh.project)
    waiting = spare.filter(status=Job.Status.QUEUED).exclude(project__in=busy.values("project"))
    with suppress(Outdated):
        for done, pk in enumerate(stale):
            feature = declined.filter(pk=pk).first()  # another job may have scored it since
            if feature is None or is_current(feature, refresh.revision):
                continue
            refresh.score_other(feature, done / len(stale))
            if run.job.kind == SPARE_RESCORE.name and waiting.exclude(kind=run.job.kind).exists():
                with run.fenced():
                    SPARE_RESCORE.start(run.job.title, project=refresh.project)
                return


def _old_declines(ranked: Sequence[Feature]) -> set[Feature]:
    """Those that can wait: they are not among the newest, and have scores for their values."""
    declined = [feature for feature in ranked if feature.status == Status.DECLINED]
    scored = (feature for feature in declined[:-RECENT_DECLINES] if hasattr(feature, "score"))
    return {feature for feature in scored if is_current(feature, feature.score.revision)}


def as_stored(estimates: dict[str, Estimate]) -> dict[str, Any]:
    return {key: asdict(estimate) for key, estimate in estimates.items()}


class _Refresh(Fitting):
    @cached_property
    def scorer(self) -> Scorer:
        return Scorer(self.problem, [self.columns(feature) for feature in self.accepted])

    def score_accepted(self) -> None:
        """This is never interrupted, so scores appear even if acceptances keep coming."""
        newest = [feature for feature in self.accepted if not feature.baseline][-1:]
        # The set without its newest feature is usually the previous fit, so that gain needs no
        # refit.
        earlier = self.known_scores(self.without(newest[0].pk)) if newest else None
        stages = count(1)
        measured = self.scorer.measure_accepted(
            lambda message: self.run.progress(next(stages) / 7, message), self._fit_accepted
        )
        self.scores = now = measured.scores
        gains = {}
        if earlier is not None:
            gains[newest[0].pk] = self.yardstick.compare(before=earlier, after=now)
        before = now
        if self.baseline != self.accepted:
            before = reference_of(self.project, self.baseline, self.design(self.baseline)).scores

        board = self.board
        board.revision, board.floors = self.revision, asdict(measured.floors)
        board.metrics = as_stored(evaluate(self.problem, now))
        board.baseline_metrics = as_stored(evaluate(self.problem, before))
        board.change = as_stored(evaluate(self.problem, now, less=before))
        board.subsets = self._score_subsets()
        with self.saving("revision", "floors", "metrics", "baseline_metrics", "change", "subsets"):
            self._save(self.accepted, measured.features, gains)
            withdraw_doubtful(self.project)

    def _score_subsets(self) -> dict[str, Any]:
        """The baseline with Scout's features alone, and the accepted set without black boxes.

        Neither costs a fit while it is the accepted set, or is what it was the last time.
        """
        scouts = [f for f in self.accepted if f.by_scout and not f.baseline]
        subsets = {}
        if scouts:
            is_all = all(f.baseline or f.by_scout for f in self.accepted)
            with_baseline = sorted([*self.baseline, *scouts], key=lambda feature: feature.pk)
            subsets["scout"] = self.accepted if is_all else with_baseline
        if not all(feature.readable for feature in self.accepted):
            subsets["readable"] = [feature for feature in self.accepted if feature.readable]
        known = {one["key"]: one["metrics"] for one in self.board.subsets.values()}
        known[fit_key(self.project, self.baseline)] = self.board.baseline_metrics
        known[fit_key(self.project, self.accepted)] = self.board.metrics
        scored = {}
        for name, features in subsets.items():
            if (key := fit_key(self.project, features)) not in known:
                known[key] = as_stored(evaluate(self.problem, self.fit(features)))
            scored[name] = {"key": key, "metrics": known[key]}
        return scored

    def _fit_accepted(self, problem: Problem, design: Design) -> Reference:
        """A board that was marked as due is fitted afresh. The workbench shares the fit."""
        if self.board.revision is None and self.board.metrics:
            store_fit(self.project, self.accepted, reference := fit_design(problem, design))
        else:
            reference = reference_of(self.project, self.accepted, design)
        keep_workbench_current(project=self.project, revision=self.revision)
        return reference

    def score_others(self, stale: list[Feature]) -> None:
        # A reviewer is waiting for the held ones, and an author for the newest.
        stale.sort(key=lambda feature: (feature.status != Status.HELD, -feature.pk))
        for done, feature in enumerate(stale):
            self.score_other(feature, 0.6 + 0.4 * done / len(stale))

    def score_other(self, feature: Feature, progress: float) -> None:
        self.step(progress, f"Measuring “{feature}”")
        measures = self.scorer.measure_candidate(self.columns(feature), self.scores)
        with self.saving():
            # A job that began after a later change may have been quicker.
            if not Score.objects.filter(feature=feature, revision__gt=self.revision).exists():
                self._save([feature], [measures], {feature.pk: measures.gain})

    def _save(
        self,
        features: Sequence[Feature],
        measured: Sequence[FeatureMeasures],
        exact_gains: dict[int, Estimate],
    ) -> None:
        existing = set(self.project.features.values_list("pk", flat=True))
        old = Score.objects.in_bulk([f.pk for f in features], field_name="feature_id")
        scores = []
        for feature, measures in zip(features, measured, strict=True):
            previous, exact = old.get(feature.pk), exact_gains.get(feature.pk)
            if previous and previous.gain_refitted and previous.revision == self.revision:
                exact = exact or Estimate(**previous.gain)
            gain = exact or measures.gain
            twins = (replace(t, feature=self.accepted[t.feature].pk) for t in measures.twins)
            score = Score(
                feature_id=feature.pk,
                revision=self.revision,
                values_key=feature.values_key,
                gain_refitted=exact is not None,
                was_needed=gain.z > BEYOND_DOUBT or bool(previous and previous.was_needed),
                **asdict(replace(measures, gain=gain, twins=tuple(twins))),
            )
            scores.append(score)
        Score.objects.filter(feature__in=old).delete()
        Score.objects.bulk_create(score for score in scores if score.feature_id in existing)

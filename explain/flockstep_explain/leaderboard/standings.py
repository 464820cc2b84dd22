"""Read a leaderboard. The page, the API and the command all show this."""

from dataclasses import dataclass

from django.db.models import Q

from flockstep.measures.refits import gain_in_doubt
from flockstep.measures.remarks import remark
from flockstep.measures.results import MEASURES, FeatureMeasures, Floors
from flockstep.stats.estimates import Estimate
from flockstep.stats.metric_names import Metric
from flockstep_explain.job_kinds import REFIT, SCORE, SPARE_RESCORE
from flockstep_explain.leaderboard.services import metric_of
from flockstep_explain.models import Board
from flockstep_features.models import Feature, FeatureQuerySet, Status
from flockstep_platform.models import Job, Project

RANKED = (Status.ACCEPTED, Status.HELD, Status.DECLINED)


@dataclass(frozen=True)
class Entry:
    feature: Feature
    measures: FeatureMeasures | None  # None until it is first scored
    stale: bool
    gain_refitted: bool
    flags: list[str]
    twins: list[Feature]
    remark: str


@dataclass(frozen=True)
class Headline:
    now: Estimate
    baseline: Estimate
    change: Estimate
    with_scout: Estimate | None  # the baseline and Scout's features, if any of those is accepted
    readable: Estimate | None  # without the black boxes, if any is accepted


@dataclass(frozen=True)
class Standings:
    project: Project
    board: Board
    metric: Metric
    headline: Headline | None
    floors: Floors | None
    entries: list[Entry]

    @property
    def stale(self) -> bool:
        return self.model_is_stale or any(entry.stale for entry in self.entries)

    @property
    def model_is_stale(self) -> bool:
        """Whether the headline or an accepted feature's scores are out of date."""
        accepted = (entry for entry in self.entries if entry.feature.status == Status.ACCEPTED)
        return self.board.revision != self.project.revision or any(e.stale for e in accepted)

    def entry_of(self, feature_id: int) -> Entry | None:
        return next((entry for entry in self.entries if entry.feature.pk == feature_id), None)

    def select(
        self, *, sort: str = MEASURES[0], status: str = "", origin: str = "", q: str = ""
    ) -> list[Entry]:
        """Accepted features first, then held, then declined, each best first."""
        known_as = {}
        if words := q.casefold().split():
            from flockstep_explain.vocabulary.names import search_words  # it imports pandas

            known_as = search_words(self.project, [entry.feature for entry in self.entries])

        def matches(entry: Entry) -> bool:
            feature = entry.feature
            text = " ".join(
                [feature.name, feature.description, feature.marked_credit, *entry.flags]
            )
            text += f" {known_as.get(feature.pk, '')}"
            wanted = status in ("", feature.status) and origin in ("", feature.origin)
            return wanted and all(word in text.casefold() for word in words)

        def place(entry: Entry) -> tuple[int, float, str]:
            scored = entry.measures is not None and sort in MEASURES
            value = getattr(entry.measures, sort).value if scored else float("-inf")
            return RANKED.index(Status(entry.feature.status)), -value, entry.feature.name.casefold()

        return sorted(filter(matches, self.entries), key=place)


def ranked_features(project: Project) -> FeatureQuerySet:
    """The features that get scores."""
    has_values = Q(column__isnull=False) | ~Q(values_files=[])
    features = Feature.objects.filter(has_values, project=project, status__in=RANKED).listed()
    unread = ("source", "profile", "printed", "column__profile")
    return features.select_related("column", "score").defer(*unread).order_by("pk")


def is_current(feature: Feature, revision: int) -> bool:
    if not hasattr(feature, "score"):
        return False
    score = feature.score
    return score.revision == revision and tuple(score.values_key) == feature.values_key


def is_in_doubt(feature: Feature) -> bool:
    """Whether its gain is in doubt, and no refit has checked it."""
    score = feature.score
    return not score.gain_refitted and gain_in_doubt(score.measures, baseline=feature.baseline)


def load_standings(project: Project) -> Standings:
    project.refresh_from_db()
    board = Board.objects.filter(project=project).first() or Board(project=project)
    metric, headline, floors = metric_of(project), None, None
    if board.metrics:
        stored = board.metrics, board.baseline_metrics, board.change
        now, baseline, change = (Estimate(**by_metric[metric.key]) for by_metric in stored)
        parts = {
            name: Estimate(**one["metrics"][metric.key]) for name, one in board.subsets.items()
        }
        headline = Headline(now, baseline, change, parts.get("scout"), parts.get("readable"))
        floors = Floors(**board.floors)
    features = {feature.pk: feature for feature in ranked_features(project)}
    entries = [_entry(feature, features, floors, project.revision) for feature in features.values()]
    return Standings(project, board, metric, headline, floors, entries)


def scoring_job(project: Project) -> Job | None:
    """The job to show: one that is under way, or else the last, if it failed or was cancelled."""
    for kind in (SCORE, REFIT, SPARE_RESCORE):
        jobs = Job.objects.filter(project=project, kind=kind.name).order_by("-pk")
        job = jobs.filter(status__in=Job.UNFINISHED).last() or jobs.first()
        if job and job.status != Job.Status.DONE:
            return job
    return None


def _entry(
    feature: Feature, features: dict[int, Feature], floors: Floors | None, revision: int
) -> Entry:
    if floors is None or not hasattr(feature, "score"):
        return Entry(feature, None, True, False, feature.flags, [], "")
    measures, refitted = feature.score.measures, feature.score.gain_refitted
    links = [twin for twin in measures.twins if twin.feature in features]
    twins = [features[twin.feature] for twin in links]
    flags = list(feature.flags)
    if links and "duplicate" not in flags:
        flags.append("duplicate" if links[0].identical else "twin")
    return Entry(
        feature=feature,
        measures=measures,
        stale=not is_current(feature, revision),
        gain_refitted=refitted,
        flags=flags,
        twins=twins,
        remark=remark(measures, floors, [twin.name for twin in twins], refitted=refitted),
    )

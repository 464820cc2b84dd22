"""What a release's page, report and API say about it. Stored as JSON when it is made."""

from dataclasses import dataclass, field

from flockstep.releasing.conclusions import Scores
from flockstep.stats.estimates import Estimate

PEOPLE, STAND_IN, DROP = "people", "stand-in", "drop"
ROUTES = {PEOPLE: "People label them", STAND_IN: "The stand-in answers", DROP: "It is dropped"}


@dataclass(frozen=True)
class ReleasedFeature:
    id: int
    name: str
    version: int
    description: str
    origin: str
    credit: str
    baseline: bool
    gain: Estimate | None  # when it was judged
    importance: float  # the mean size of its contributions, as a share of the largest feature's
    size: str  # the same in real units
    effect: str
    readable: bool = True


@dataclass(frozen=True)
class Option:
    route: str
    label: str
    change: Estimate | None  # in score, from that with people's answers; None if not on offer


@dataclass(frozen=True)
class CrowdChoice:
    column: str
    route: str
    rows: int  # those that people answered, on which the options are scored
    options: list[Option]
    remark: str


@dataclass(frozen=True)
class Slice:
    description: str
    share: float  # of the rows
    loss_ratio: float


@dataclass(frozen=True)
class NeededColumn:
    name: str
    type: str
    optional: bool
    options: list[str] = field(default_factory=list)  # of a choice question


@dataclass(frozen=True)
class Findings:
    target: str
    metric: str
    metric_label: str
    metric_meaning: str
    summary: str
    training_rows: int
    folds: int
    split: str
    rounds: int
    cross_validated: Scores
    holdout: Scores | None
    holdout_opening: int  # how often the holdout had been opened, this time included
    features: list[ReleasedFeature]
    crowd: list[CrowdChoice]
    warnings: list[str]
    slices: list[Slice]
    inputs: list[NeededColumn]
    related: dict[str, list[str]]  # the columns that each related table's events need
    has_code: bool
    data_version: int
    versions: dict[str, str]
    data_hash: str  # of the development rows
    quick: bool = True  # the quick model, and not the strong one
    strong_effects: bool = False  # whether `features` describes the strong model or the quick one
    readable_cost: Estimate | None = None  # the change in score, if black boxes were left out

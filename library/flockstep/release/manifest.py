"""What `release.json` says.

People keep releases, so every format that was ever written must stay readable: give a new key
a default, and raise FORMAT only if an older kit would misread the folder.
"""

from dataclasses import dataclass, field, fields
from typing import Any, Self, TypeVar

from flockstep.errors import ReleaseError
from flockstep.tables.schema import Format

FORMAT = 2  # the newest. A release that needs nothing of it is still written as format 1

T = TypeVar(
    "T",
    "Format",
    "Input",
    "Output",
    "Dependence",
    "Part",
    "OptionModel",
    "StandIn",
    "Related",
    "Manifest",
)


@dataclass(frozen=True)
class Input:
    """A column of new rows."""

    name: str
    type: str  # integer, number, boolean, date, text or picture
    had_gaps: bool = False  # training had missing values, so features expect a nullable dtype
    padded: bool = False  # text such as 007, which reading as a number would spoil
    digits: int = 0  # how long all such codes were, if they were of one length
    options: list[str] = field(default_factory=list)  # if it holds answers to a choice question
    format: Format = field(default_factory=Format)  # how the project read it

    @property
    def always_whole(self) -> bool:
        """Whether its type shows that training had no missing values and no fractions."""
        return self.type in ("integer", "boolean") and not self.had_gaps


@dataclass(frozen=True)
class Output:
    """A column that a model gets."""

    name: str
    categories: list[str] | None = None  # in code order; None for numbers
    # Whether training had enough missing values, and rare categories, to learn from. None if not
    # recorded.
    learned_gaps: bool | None = None
    learned_rare: bool | None = None


@dataclass(frozen=True)
class Dependence:
    """The outputs of a feature that depend on one of its inputs."""

    input: str
    outputs: list[int]
    learned_gaps: bool = False  # training had enough missing values in this input
    # their values for a new category, if training rows seldom had those values
    unseen: list[float] | None = None


@dataclass(frozen=True)
class Part:
    """A feature: an unchanged input column, or code whose files are named by `file`."""

    name: str
    inputs: list[str]
    outputs: list[Output]
    file: int | None = None
    looks_back: bool = False  # a row's value depends on the rows before it in time
    dependences: list[Dependence] | None = None  # None if not recorded


@dataclass(frozen=True)
class OptionModel:
    """It scores one option of a choice question. The highest score gives the answer."""

    option: str
    trees: str = ""
    weights: list[float] = field(default_factory=list)
    bias: float = 0.0


@dataclass(frozen=True)
class StandIn:
    """A model that answers a crowd question: trees on columns, or weights on an embedding.

    With a `question`, it is zero-shot: the model named by `embedding` is asked that question.
    """

    column: str
    reads: list[Output]
    trees: str = ""
    embedding: str = ""  # the name of the model that embeds the one column that it reads
    weights: list[float] = field(default_factory=list)
    bias: float = 0.0
    question: str = ""
    options: list[OptionModel] = field(default_factory=list)  # in place of trees, weights and bias


@dataclass(frozen=True)
class Related:
    """A related table that features read. The release doesn't store it: it comes with new rows."""

    name: str
    link: dict[str, Any]  # the fields of flockstep.events.Link
    inputs: list[Input]  # of the events
    aggregates: list[Input]  # each is named for what it is
    zeros_matter: bool = False  # the project had keys such as both 7 and 007


@dataclass(frozen=True)
class Manifest:
    project: str
    number: int
    target: str
    classes: list[str]  # as written, in code order; empty for a numeric target
    class_values: list[Any]  # the same, as numbers or booleans where the table held those
    base: list[float]  # added to the trees' raw scores
    inputs: list[Input]
    features: list[Part]
    stand_ins: list[StandIn]
    related: list[Related]
    id_column: str
    time_column: str
    missing_words: list[str]  # unused, but kits up to 0.2.0 need it to open the release
    versions: dict[str, str]
    data_hash: str
    wording: dict[str, Any]  # how reasons are written
    picture_column: str = ""  # it names each row's picture, whether or not the model looks at it
    # the embedding model for each picture column
    embeddings: dict[str, str] = field(default_factory=dict)
    keeps_earlier_rows: bool = False  # in a file, for the features that look back
    format: int = 1

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> Self:
        if data["format"] > FORMAT:
            raise ReleaseError(
                f"This release is in format {data['format']}, and this Flockstep reads up to "
                f"format {FORMAT}. Upgrade it, or install the wheel in the release's folder."
            )
        return _build(  # type: ignore[return-value]
            Manifest,
            data,
            inputs=_inputs(data["inputs"]),
            features=[_part(part) for part in data["features"]],
            stand_ins=[_stand_in(stand_in) for stand_in in data["stand_ins"]],
            related=[
                _build(Related, r, inputs=_inputs(r["inputs"]), aggregates=_inputs(r["aggregates"]))
                for r in data["related"]
            ],
        )

    @property
    def optional(self) -> set[str]:
        """The inputs that new rows may lack, since a stand-in gives them."""
        return {stand_in.column for stand_in in self.stand_ins}


def _inputs(columns: list[dict[str, Any]]) -> list[Input]:
    return [_build(Input, c, format=_build(Format, c.get("format", {}))) for c in columns]


def _outputs(columns: list[dict[str, Any]]) -> list[Output]:
    return [_build(Output, column) for column in columns]


def _part(data: dict[str, Any]) -> Part:
    listed = data.get("dependences")
    dependences = listed and [_build(Dependence, one) for one in listed]
    return _build(Part, data, outputs=_outputs(data["outputs"]), dependences=dependences)


def _stand_in(data: dict[str, Any]) -> StandIn:
    options = [_build(OptionModel, one) for one in data.get("options", [])]
    return _build(StandIn, data, reads=_outputs(data["reads"]), options=options)


def _build(kind: type[T], data: dict[str, Any], **nested: Any) -> T:
    known = {one.name for one in fields(kind)}
    return kind(**{key: value for key, value in data.items() if key in known} | nested)

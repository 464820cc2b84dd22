from dataclasses import dataclass, field


@dataclass(frozen=True)
class Reply:
    """What a participant sends for a task. Each kind of task reads its own fields."""

    choice: int | None = None  # a position among the items or the options
    text: str = ""  # a reason, a question, or what is wrong with a reported item
    answers: list[str] = field(default_factory=list)  # one for each item
    skip: bool = False
    report: int | None = None  # the position of an item; it skips the task too
    seconds: float | None = None
    pasted: bool = False

"""A local project's features: their verdicts, and people's decisions on them."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from flockstep.appending import model_needs
from flockstep.checks.in_process import InProcess
from flockstep.checks.reports import is_next_version, name_of, preview
from flockstep.checks.run import Checked, check_feature
from flockstep.checks.wording import normal_source
from flockstep.errors import InputError
from flockstep.local.data import Dataset
from flockstep.model.values import FeatureValues
from flockstep.reviewing import (
    AFTER_A_LEAK,
    NOT_A_REPLACEMENT,
    OUTCOMES,
    SETTLED_BY_ACCEPTING,
    baseline_heirs,
    reads_a_leak,
    reads_a_suspect,
    require_open,
)
from flockstep.tables.schema import Kind
from flockstep.tables.wording import quote, some
from flockstep.verdicts.accepted import Member
from flockstep.verdicts.budget import Budget
from flockstep.verdicts.judge import Judge, Verdict
from flockstep.verdicts.thresholds import LARGEST_BATCH

YOU = "you"


@dataclass(eq=False)
class Entry:
    """A feature. It is a column as it stands if it has no source."""

    id: int
    name: str
    inputs: list[str]
    source: str = ""
    author: str = ""
    baseline: bool = False
    judged: tuple[FeatureValues, Member] | None = None  # None if it failed a check
    status: str = "invalid"
    message: str = ""
    next_step: str = ""
    line: int | None = None
    printed: str = ""
    gain: float | None = None
    gain_error: float | None = None
    flags: list[str] = field(default_factory=list)
    twin: int | None = None
    leak_concern: str = ""
    pooled: bool = False  # it may yet help together with others
    companions: int = 0  # other features that share in its gain
    judged_against: list[int] | None = None  # the accepted set's ids, once its batch was judged
    reviewed: bool = False
    latest: bool = True
    readable: bool = True

    @property
    def values(self) -> FeatureValues:
        assert self.judged
        return self.judged[0]

    @property
    def member(self) -> Member:
        assert self.judged
        return self.judged[1]

    def record(self, verdict: Verdict) -> None:
        self.status, self.flags = verdict.status, list(verdict.flags)
        self.message, self.next_step = verdict.message, verdict.next_step
        self.gain, self.gain_error = verdict.gain.value, verdict.gain.error
        self.twin = verdict.twin.id if verdict.twin else None
        self.pooled, self.companions = verdict.pooled, len(verdict.finding.companions)


class Ledger:
    """Nothing is recorded before its work is done, so an interrupted call changes nothing."""

    def __init__(self, data: Dataset, baseline: Sequence[str]) -> None:
        self.data = data
        table = data.development.drop(columns=data.target)
        self.judge = Judge(
            data.problem,
            table,
            numbers=[name for name in table.columns if data.kinds[name] is Kind.NUMBER],
            exempt=[data.time_column, *data.pictures],
            related=lambda names: data.related.many(data.related.among(names)),
        )
        self.leaks = self.judge.leaks(data.readable)
        self.entries = {i: self._column(i, name) for i, name in enumerate(baseline, 1)}
        self.openings: list[int] = []  # the latest sealed row, each time the holdout was opened
        self._budgets: dict[str, Budget] = {}
        self._last_look: tuple[list[Entry], list[Entry]] = [], []

    def listed(self, *statuses: str) -> list[Entry]:
        """All but the old versions that no longer matter, in the order that the model takes."""
        found = [e for e in self.entries.values() if e.latest or e.status == "accepted"]
        return [entry for entry in found if entry.status in statuses or not statuses]

    def accepted(self) -> list[Entry]:
        return self.listed("accepted")

    def submit(self, sources: Sequence[str], author: str = YOU) -> list[Entry]:
        """A source that is sent again, as when a cell is run twice, gets the same feature."""
        sources = [normal_source(source) for source in sources]
        known = {entry.source: entry for entry in self._standing(author)}
        new = [source for source in dict.fromkeys(sources) if source not in known]
        for at in range(0, len(new), LARGEST_BATCH):
            entries = self._judged(new[at : at + LARGEST_BATCH], author, dry_run=False)
            for entry in entries:
                self._supersede(entry)
                self.entries[entry.id] = known[entry.source] = entry
            accepted = [entry.id for entry in self.accepted()]
            for entry in entries:
                entry.judged_against = accepted
        return [known[source] for source in sources]

    def try_out(self, source: str) -> dict[str, Any]:
        """As the API answers."""
        [entry] = self._judged([normal_source(source)], YOU, dry_run=True)
        if not entry.judged:
            return vars(entry)
        return vars(entry) | preview(self.data.columns(entry.inputs), entry.values.frames[0])

    def reconsider(self) -> None:
        """Accept the declined features that help together, until a look finds no more."""
        while True:
            pool = [e for e in self.listed("declined") if e.pooled and not e.reviewed]
            accepted = self.accepted()
            if not pool or (pool, accepted) == self._last_look:
                return
            ruling = self.judge.reconsider(
                [entry.member for entry in pool],
                [entry.member for entry in accepted],
                refused=self._refused(),
                doubted=self.doubted(),
                retired=self._retired_suspects(),
            )
            self._last_look = pool, accepted
            for entry, verdict in zip(pool, ruling.verdicts, strict=True):
                if verdict.status == "accepted":
                    entry.record(verdict)

    def decide(self, entry: Entry, decision: str, reason: str, replaces: Entry | None) -> None:
        if decision not in OUTCOMES:
            raise InputError(f"Choose from {some(list(OUTCOMES))}, not {quote(decision)}.")
        if not reason.strip():
            raise InputError("Give a reason.")
        require_open(decision, entry.name, entry.status, questioned=bool(entry.leak_concern))
        leaving = replaces or (entry if decision == "retire" else None)
        concern = leaving.leak_concern if leaving and not leaving.source else ""
        if replaces:
            if OUTCOMES[decision][0] != "accepted" or replaces is entry:
                raise InputError(NOT_A_REPLACEMENT)
            require_open("retire", replaces.name, replaces.status, questioned=False)
            self._apply(replaces, "retire", f"Replaced by “{entry.name}”: {reason}")
            entry.flags, entry.twin = [flag for flag in entry.flags if flag != "duplicate"], None
        self._apply(entry, decision, reason)
        if leaving:
            twins = [other for other in self.accepted() if other.twin == leaving.id]
            for heir in baseline_heirs(leaving, entry if replaces else None, twins):
                heir.baseline = True
        if not (leaving and concern):
            return
        for reader in [e for e in self.accepted() if leaving.name in e.inputs]:
            reader.flags = sorted({*reader.flags, "leak"})
            if replaces:
                reader.leak_concern = reader.leak_concern or reads_a_suspect(leaving.name, concern)
            else:  # an old version has no place in the review queue
                reader.status = "held" if reader.latest else "retired"
                reader.message, reader.next_step = reads_a_leak(leaving.name, reason), AFTER_A_LEAK
                reader.reviewed, reader.leak_concern = not reader.latest, ""

    def _apply(self, entry: Entry, decision: str, reason: str) -> None:
        entry.status, action = OUTCOMES[decision]
        entry.message, entry.next_step = f"{action.capitalize()} by {YOU}: {reason}", ""
        entry.reviewed, entry.leak_concern = True, ""
        if entry.status == "accepted":
            entry.flags = [flag for flag in entry.flags if flag not in SETTLED_BY_ACCEPTING]
            if not entry.source:  # it is no longer suspected
                entry.judged = entry.values, self.judge.column(entry.id, entry.name)

    def moved_to(self, data: Dataset) -> "Ledger":
        """A new ledger, with every feature computed on `data`. Verdicts and decisions stand."""
        self.reconsider()  # on a server, that has been done by now
        moved = Ledger(data, baseline=())
        moved.entries = {id_: moved._recomputed(entry) for id_, entry in self.entries.items()}
        moved.openings, moved._budgets = list(self.openings), dict(self._budgets)
        return moved

    def _recomputed(self, old: Entry) -> Entry:
        entry = replace(old, judged_against=None)
        if not entry.judged:
            return entry
        if not entry.source:
            return replace(entry, judged=self._as_it_stands(old.id, old.name, old.leak_concern))
        checked = self._check(entry.source)
        if values := checked.values:
            member = self.judge.member(entry.id, entry.name, values, inputs=checked.inputs)
            return replace(entry, judged=(values, member), inputs=list(checked.inputs))
        assert checked.failure
        entry.message = f"It fails on the new version of the data. {checked.failure.message}"
        if entry.status == "accepted":
            raise model_needs(entry.name, entry.message)
        entry.next_step, entry.line = checked.failure.advice, checked.failure.line
        return replace(entry, judged=None, status="invalid", reviewed=False)

    def _as_it_stands(self, id_: int, name: str, concern: str) -> tuple[FeatureValues, Member]:
        member = self.judge.column(id_, name, suspected=bool(concern))
        return FeatureValues((self.data.columns([name]),)), member

    def _standing(self, author: str) -> list[Entry]:
        """Those of which a new verdict could tell nothing more."""
        accepted = [entry.id for entry in self.accepted()]
        alone = [e for e in self.listed("declined") if not e.companions]
        settled = [e for e in alone if e.judged_against == accepted]
        return [e for e in (*settled, *self.listed("accepted", "held")) if e.author == author]

    def _column(self, id_: int, name: str) -> Entry:
        concern = self.leaks.get(name, "")
        return Entry(
            id_,
            name,
            [name],
            baseline=True,
            judged=self._as_it_stands(id_, name, concern),
            status="accepted",
            message="A column of the table that the model started with.",
            flags=["leak"] if concern else [],
            leak_concern=concern,
        )

    def _judged(self, sources: Sequence[str], author: str, *, dry_run: bool) -> list[Entry]:
        numbered = enumerate(sources, len(self.entries) + 1)
        entries = [self._entry(id_, text, author, self._check(text)) for id_, text in numbered]
        if valid := [entry for entry in entries if entry.judged]:
            ruling = self.judge.judge(
                [entry.member for entry in valid],
                [entry.member for entry in self.accepted()],
                budget=self._budgets.get(author, Budget()),
                refused=self._refused(),
                doubted=self.doubted(),
                retired=self._retired_suspects(),
                dry_run=dry_run,
            )
            self._budgets[author] = ruling.budget
            for entry, verdict in zip(valid, ruling.verdicts, strict=True):
                entry.record(verdict)
        return entries

    def _check(self, source: str) -> Checked:
        data = self.data
        return check_feature(
            source,
            table=data.development[data.readable],
            problem=data.problem,
            forbidden=data.forbidden,
            runner=InProcess(),
            aggregates=data.related,
            embeddings=data.embeddings,
        )

    def _entry(self, id_: int, source: str, author: str, checked: Checked) -> Entry:
        name = name_of(checked)
        entry = Entry(id_, name, list(checked.inputs), source, author, printed=checked.printed)
        entry.readable = checked.readable
        if failure := checked.failure:
            entry.message, entry.next_step = failure.message, failure.advice
            entry.line = failure.line
        elif values := checked.values:
            entry.judged = values, self.judge.member(id_, name, values, inputs=checked.inputs)
        return entry

    def _supersede(self, new: Entry) -> None:
        """An edit hides the earlier tries, but a typo hides no working feature."""
        for old in self.listed():
            is_invalid = old.status == "invalid"
            if (
                (old.name, old.author) == (new.name, new.author)
                and is_next_version(new.name, new.inputs, old.inputs, earlier_invalid=is_invalid)
                and (new.judged or is_invalid)
            ):
                old.latest = False

    def _refused(self) -> list[Member]:
        return [e.member for e in self.entries.values() if e.reviewed and e.status != "accepted"]

    def _retired_suspects(self) -> set[str]:
        return {e.name for e in self.listed("retired") if "leak" in e.flags and not e.source}

    def doubted(self) -> set[str]:
        suspects = [e.inputs for e in self.listed() if "leak" in e.flags]
        return {inputs[0] for inputs in suspects if len(inputs) == 1}

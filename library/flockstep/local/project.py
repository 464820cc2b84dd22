"""`Local`: a project in this process. `client.methods` has the help for its methods."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from flockstep.client.connection import whole_number
from flockstep.client.methods import Notes, ProjectMethods, Reading
from flockstep.client.uploads import Data, Names, column_names, pass_on, reading_options
from flockstep.errors import InputError
from flockstep.local.appending import with_rows
from flockstep.local.data import Dataset, as_file
from flockstep.local.leaderboard import Board, as_frame
from flockstep.local.ledger import Entry, Ledger
from flockstep.local.predicting import predictions_for
from flockstep.local.relating import with_table
from flockstep.local.releasing import make_release
from flockstep.local.scouting import ask_scout
from flockstep.local.showing import explain
from flockstep.naming import find_feature
from flockstep.notebook.explanation import as_explanation
from flockstep.release.estimators import Release, load_release
from flockstep.release.saving import Packed
from flockstep.tables.prepare import prepare
from flockstep.tables.schema import ReadOptions, Setup, Task, Use, parse_types
from flockstep.tables.wording import quote, some, spell

if TYPE_CHECKING:
    import shap


class Local(ProjectMethods):
    """A project in this process, with no server. Verdicts and scores are the same as on one.

    It runs your features' code with your permissions and no time limit, and keeps everything in
    memory. What it notices about a table or a release comes as a warning.

    Parameters
    ----------
    rows : DataFrame or path
        The table, with its target. An index that has a name is a column, and names become text.
    target : str
        The column to predict.
    id : str, optional
        A column that identifies a row, and stays out of the baseline.
    group, time : str, optional
        Keep a group's rows in one fold, or train on the past only. Give one at most.
    exclude : list of str, optional
        Columns that are unknown at prediction time. No feature can read them.
    baseline : list of str, optional
        The columns that start in the accepted set: `[]` for none. By default, every usable one.
    task : {"binary", "multiclass", "numeric"}, optional
        Overrules what is read from the target.
    positive : optional
        The class whose chance is predicted, of two.
    types : dict, optional
        Read these columns as "number", "boolean", "category", "date" or "text".
    **reading : str
        `date_order`, `decimal`, `encoding`, `sheet` or `header_row`, if the file is ambiguous.

    Examples
    --------
    >>> project = Local(houses, target="price", baseline=["age", "district"])
    >>> project.target
    'price'
    """

    def __init__(
        self,
        rows: Data,
        target: str,
        *,
        id: str | None = None,
        group: str | None = None,
        time: str | None = None,
        exclude: Names = (),
        baseline: Names | None = None,
        task: str | None = None,
        positive: Any = None,
        types: Mapping[str, str] | None = None,
        **reading: str,
    ) -> None:
        if task is not None and task not in list(Task):
            raise InputError(f"`task` is one of {some(list(Task))}, not {quote(task)}.")
        if pd.api.types.is_list_like(target) and not isinstance(target, tuple):
            raise InputError("Put the labels in a column of the table, and give its name.")
        starting = [] if isinstance(baseline, str) and baseline == "none" else baseline
        setup = Setup(
            target=_name(target),
            id=_name(id),
            group=_name(group),
            time=_name(time),
            exclude=_names(exclude),
            baseline=None if starting is None else _names(starting),
            task=Task(task) if task else None,
            positive="" if positive is None else spell(positive),
            types=parse_types(f"{column}={kind}" for column, kind in (types or {}).items()),
            reading=ReadOptions.among(reading_options(reading)),
        )
        with as_file(rows) as path:
            prepared = prepare(path, setup)
        self._ledger = Ledger(Dataset(prepared), [c.name for c in prepared.columns if c.baseline])
        self._latest_board: Board | None = None
        self._releases: list[Packed] = []
        leaks = (f"“{name}”: {reason}" for name, reason in self._ledger.leaks.items())
        pass_on([*prepared.notes, *leaks])

    def __repr__(self) -> str:
        return f"Local({len(self._data.frame):,} rows, target={self.target!r})"

    @property
    def target(self) -> str:
        return self._data.target

    def rows(self, *aggregates: str) -> pd.DataFrame:
        uses = self._data.uses
        shown = [name for name, use in uses.items() if use is not Use.UNAVAILABLE]
        return self._data.columns([*shown, *(n for n in aggregates if n not in uses)]).copy()

    def columns(self) -> pd.DataFrame:
        data = self._data
        found = [(name, kind.value, data.uses[name].value, "") for name, kind in data.kinds.items()]
        return pd.DataFrame(found, columns=["name", "kind", "use", "description"]).set_index("name")

    def features(self, *, rescore: bool = False) -> pd.DataFrame:
        """Every feature with its status and scores, by id, in the leaderboard's order.

        Where `gain_refitted` is False, an accepted feature's `gain` is a quick estimate. All but
        the ten newest declined features are `stale`, and have only the gain of their verdict.

        Parameters
        ----------
        rescore : bool, default False
            Measure the stale features too, which takes one fit each.

        Examples
        --------
        >>> bool(project.features(rescore=True)["stale"].any())
        False
        """
        return self._board().table(self._ledger.listed(), rescore=rescore)

    def suggest(self, *, submit: bool = False, seconds: float = 60) -> pd.DataFrame:
        return ask_scout(self._ledger, submit=submit, seconds=seconds)

    def source(self, feature_id: int) -> str:
        return self._entry(feature_id).source

    def review(self) -> pd.DataFrame:
        waiting = [
            vars(entry) | {"message": entry.leak_concern or entry.message}
            for entry in self._ledger.listed()
            if entry.status == "held" or entry.leak_concern
        ]
        columns = ["name", "status", "author", "gain", "flags", "message"]
        return as_frame(waiting, columns).astype({"gain": float})

    def decide(
        self, feature: int | str, decision: str, reason: str, *, replaces: int | str | None = None
    ) -> None:
        replaced = None if replaces is None else self._entry(replaces)
        self._ledger.decide(self._entry(feature), decision, reason, replaced)

    def explanation(self) -> "shap.Explanation":
        if not (board := self._board()).accepted:
            raise InputError("No feature has been accepted yet, so there is nothing to explain.")
        return as_explanation(vars(explain(self._data, board.accepted, board.reference)))

    def _try(self, source: str) -> dict[str, Any]:
        return self._ledger.try_out(source)

    def _submit(self, sources: list[str]) -> list[dict[str, Any]]:
        return [vars(entry) for entry in self._ledger.submit(sources)]

    def _count_releases(self) -> int:
        return len(self._releases)

    def _make_release(self, **options: Any) -> tuple[int, Notes]:
        if crowd := options.pop("crowd"):
            raise InputError(f"A local project has no crowd, so no question {some(list(crowd))}.")
        number = len(self._releases) + 1
        content, warnings = make_release(self._ledger, self._board(), number, **options)
        self._releases.append(Packed(content))
        return number, warnings

    def _load_release(
        self, number: int, related: Mapping[str, pd.DataFrame]
    ) -> tuple[Release, Notes]:
        packed = self._releases[number - 1]
        return load_release(packed, {**self._tables_for(packed), **related}), []

    def _predict(
        self, number: int, rows: Data, related: Mapping[str, Data], reasons: int, reading: Reading
    ) -> tuple[pd.DataFrame, Notes]:
        packed = self._releases[number - 1]
        tables = {**self._tables_for(packed), **related}
        return predictions_for(packed.open(), rows, tables, ReadOptions.among(reading), reasons)

    def _append(self, rows: Data, reading: Reading) -> Notes:
        data, notes = with_rows(self._data, rows, ReadOptions.among(reading))
        self._ledger = self._ledger.moved_to(data)
        return notes

    def _relate(
        self, events: Data, name: str, link: dict[str, Any], exclude: Names | None, reading: Reading
    ) -> Notes:
        options, left_out = ReadOptions.among(reading), None if exclude is None else _names(exclude)
        self._ledger, notes = with_table(self._ledger, events, options, name, link, left_out)
        return notes

    @property
    def _data(self) -> Dataset:
        return self._ledger.data

    def _board(self) -> Board:
        self._ledger.reconsider()
        board, problem, accepted = self._latest_board, self._data.problem, self._ledger.accepted()
        if board is None or board.problem is not problem or board.accepted != accepted:
            self._latest_board = board = Board(problem, accepted)
        return board

    def _entry(self, feature: int | str) -> Entry:
        ledger = self._ledger
        if isinstance(feature, str):
            feature = find_feature(feature, {entry.id: entry.name for entry in ledger.listed()})
        if (entry := ledger.entries.get(whole_number(feature, "A feature's id"))) is None:
            raise InputError(f"There is no feature {feature}.")
        return entry

    def _tables_for(self, release: Packed) -> dict[str, pd.DataFrame]:
        needed = release.open().manifest.related
        return {one.name: self._data.related.tables[one.name].load().copy() for one in needed}


def _name(column: object) -> str:
    return "" if column is None else str(column)


def _names(columns: Names | None) -> tuple[str, ...]:
    return tuple(filter(None, column_names(columns) or ()))

"""`Local`: what `Client` does, in this process. The other modules here do its work."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, overload

import pandas as pd

from flockstep.client.connection import whole_number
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
from flockstep.notebook.submissions import Submission, submitted_source
from flockstep.notebook.verdict import Verdict
from flockstep.related.links import complete_link
from flockstep.release.estimators import Release, load_release
from flockstep.release.saving import Packed
from flockstep.tables.prepare import prepare
from flockstep.tables.schema import ReadOptions, Setup, Task, Use, parse_types
from flockstep.tables.wording import quote, some, spell

if TYPE_CHECKING:
    import shap


class Local:
    """A project in this process, with no server. It gives the verdicts and scores that one would.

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
        """The name of the column to predict."""
        return self._data.target

    def rows(self, *aggregates: str) -> pd.DataFrame:
        """The development rows, with the target. The holdout is never among them.

        Parameters
        ----------
        *aggregates : str
            Aggregates of related tables to add as columns, as `Events` names them.

        Examples
        --------
        >>> list(project.rows().columns)
        ['width', 'depth', 'age', 'district', 'colour', 'noise', 'price']
        """
        uses = self._data.uses
        shown = [name for name, use in uses.items() if use is not Use.UNAVAILABLE]
        return self._data.columns([*shown, *(n for n in aggregates if n not in uses)]).copy()

    def columns(self) -> pd.DataFrame:
        """Each column's kind, use and description, by its name.

        Examples
        --------
        >>> project.columns().loc["district", "kind"]
        'category'
        """
        data = self._data
        found = [(name, kind.value, data.uses[name].value, "") for name, kind in data.kinds.items()]
        return pd.DataFrame(found, columns=["name", "kind", "use", "description"]).set_index("name")

    def try_feature(self, feature: Submission) -> Verdict:
        """The verdict that submitting would get, and the first rows. The feature is not kept.

        Parameters
        ----------
        feature : Feature, path or str
            A `Feature`, a `.py` file, or such a file's text.

        Examples
        --------
        >>> project.try_feature(Feature("noise")).status
        'declined'
        """
        source = submitted_source(feature, self.target)
        return Verdict.from_answer(self._ledger.try_out(source), source, tried=True)

    @overload
    def submit(self, feature: Submission) -> Verdict: ...

    @overload
    def submit(self, feature: list[Submission] | tuple[Submission, ...]) -> list[Verdict]: ...

    def submit(self, feature: Any) -> Verdict | list[Verdict]:
        """Check a feature and judge it. If it is accepted, the model uses it from now on.

        Parameters
        ----------
        feature : Feature, path or str, or a list of them
            A `Feature`, a `.py` file, or such a file's text. Those of a list are judged together,
            and get a list of verdicts.

        Examples
        --------
        >>> area = Feature(["width", "depth"], lambda t: t["width"] * t["depth"], name="Area")
        >>> project.submit(area).status
        'accepted'
        """
        is_batch = isinstance(feature, list | tuple)
        sources = [submitted_source(f, self.target) for f in (feature if is_batch else [feature])]
        verdicts = [Verdict.from_answer(vars(e), e.source) for e in self._ledger.submit(sources)]
        return verdicts if is_batch else verdicts[0]

    def suggest(self, *, submit: bool = False, seconds: float = 60) -> pd.DataFrame:
        """Have Scout search for features, and list them, most promising first.

        The columns are `name`, `why`, `readable` and `source`. Submitted ones also have `status`,
        `gain` and `message`.

        Parameters
        ----------
        submit : bool, default False
            Have them judged, as one batch that is credited to Scout.
        seconds : float, default 60
            End the search with what it has by then.

        Examples
        --------
        >>> list(project.suggest().columns)
        ['name', 'why', 'readable', 'source']
        """
        return ask_scout(self._ledger, submit=submit, seconds=seconds)

    def features(self) -> pd.DataFrame:
        """The leaderboard: every feature with its status and scores, by id.

        Examples
        --------
        >>> project.features()[["name", "status"]]  # doctest: +NORMALIZE_WHITESPACE
                name    status
        id
        3       Area  accepted
        2   district  accepted
        1        age  accepted
        """
        return self._board().table(self._ledger.listed())

    def source(self, feature_id: int) -> str:
        """A feature's source, to read or to submit to a server. A plain column has none.

        Parameters
        ----------
        feature_id : int
            From the index of `features()`.

        Examples
        --------
        >>> 't["width"] * t["depth"]' in project.source(3)
        True
        """
        return self._entry(feature_id).source

    def review(self) -> pd.DataFrame:
        """The features that are held or suspected of leaking, by id. `message` says why.

        Examples
        --------
        >>> project.review().empty
        True
        """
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
        """Have the last word on a feature.

        Parameters
        ----------
        feature : int or str
            Its id or its name.
        decision : {"accept", "decline", "keep", "retire", "restore"}
            Accept a held or declined feature, or decline a held one. Keep an accepted feature
            that is questioned, retire any accepted one, or restore a retired one.
        reason : str
            It becomes the feature's message.
        replaces : int or str, optional
            An accepted feature to retire in favour of this one.

        Examples
        --------
        >>> project.decide("age", "retire", "The register's ages are unreliable")
        >>> project.decide("age", "restore", "They have been checked")
        """
        replaced = None if replaces is None else self._entry(replaces)
        self._ledger.decide(self._entry(feature), decision, reason, replaced)

    def explanation(self) -> "shap.Explanation":
        """Out-of-fold SHAP values by accepted feature, for shap's own plots.

        `values` is (rows, features), with a last axis of classes if there are more than two. They
        are in the target's units, or in log-odds. Of a large table they cover a sample of at most
        2,000 rows, and `instance_names` has each row's position in `rows()`.

        Examples
        --------
        >>> explanation = project.explanation()
        >>> explanation.feature_names
        ['age', 'district', 'Area']
        >>> shap.plots.beeswarm(explanation)  # doctest: +SKIP
        """
        if not (board := self._board()).accepted:
            raise InputError("No feature has been accepted yet, so there is nothing to explain.")
        return as_explanation(vars(explain(self._data, board.accepted, board.reference)))

    def release(
        self,
        *,
        note: str = "",
        quick: bool = False,
        rows: str = "all",
        readable: bool = False,
        number: int | None = None,
        related: Mapping[str, pd.DataFrame] | None = None,
    ) -> Release:
        """Make a release, which opens the holdout, and return what `load_release` gives for it.

        Its `summary` says how well it predicts, and `save` writes its folder.

        Parameters
        ----------
        note : str, optional
            What is new in it.
        quick : bool, default False
            Ship the leaderboard's quick model instead of the strong one.
        rows : {"all", "development"}, default "all"
            What it is fitted on, once the holdout has been scored.
        readable : bool, default False
            Leave out black boxes, such as word models. Its `summary` says what that costs.
        number : int, optional
            Fetch this earlier release, and leave the holdout shut.
        related : dict of DataFrame, optional
            The rows of each related table, by its name, for the estimator to predict with. By
            default, the project's own.

        Examples
        --------
        >>> model = project.release(note="With the area")
        >>> model.predict(houses.head(3)).shape
        (3,)
        """
        if number is None:
            board, number = self._board(), len(self._releases) + 1
            content, warnings = make_release(
                self._ledger, board, number, note, quick=quick, rows=rows, readable=readable
            )
            self._releases.append(Packed(content))
            pass_on(warnings)
        elif note or quick or readable or rows != "all":
            raise InputError("An earlier release can't be changed. Give `number` alone.")
        packed = self._release(number)
        return load_release(packed, self._tables_for(packed) | dict(related or {}))

    def predict(
        self,
        rows: Data,
        *,
        reasons: int = 0,
        number: int | None = None,
        related: Mapping[str, Data] | None = None,
        **reading: str,
    ) -> pd.DataFrame:
        """Predict new rows with a release.

        The columns are `prediction`, `probability_CLASS` for each class, and `reason_1` onwards.
        A DataFrame's index is kept, and a file's ids come last.

        Parameters
        ----------
        rows : DataFrame or path
            The rows, or a file of them.
        reasons : int, default 0
            How many of each row's top reasons to give.
        number : int, optional
            The release. By default, the latest.
        related : dict of DataFrame or path, optional
            The rows of each related table, by its name. By default, the project's own.
        **reading : str
            `date_order`, `decimal`, `encoding`, `sheet` or `header_row`, if the file is ambiguous.

        Examples
        --------
        >>> list(project.predict(houses.head(3), reasons=1).columns)
        ['prediction', 'reason_1']
        """
        packed, options = self._release(number), ReadOptions.among(reading_options(reading))
        tables = {**self._tables_for(packed), **(related or {})}
        most = whole_number(reasons, "`reasons`")
        predicted, notes = predictions_for(packed.open(), rows, tables, options, most)
        pass_on(notes)
        return predicted

    def append(self, rows: Data, **reading: str) -> None:
        """Add rows, and labels that were missing. If it fails or is interrupted, nothing changes.

        Every feature is computed again, and verdicts stand. In time order, the holdout moves on.

        Parameters
        ----------
        rows : DataFrame or path
            With the project's columns. Rows that the table has already are skipped.
        **reading : str
            `date_order`, `decimal`, `encoding`, `sheet` or `header_row`, if the file is ambiguous.

        Examples
        --------
        >>> growing = Local(houses[:300], target="price")
        >>> growing.append(houses[300:])
        >>> len(growing.rows())
        400
        """
        data, notes = with_rows(self._data, rows, ReadOptions.among(reading_options(reading)))
        self._ledger = self._ledger.moved_to(data)
        pass_on(notes)

    def relate(
        self,
        events: Data,
        *,
        name: str | None = None,
        key: str | None = None,
        cutoff: str | None = None,
        event_key: str | None = None,
        event_time: str | None = None,
        exclude: Names | None = None,
        undated: bool = False,
        lookup: bool = False,
        **reading: str,
    ) -> None:
        """Add a table for features to aggregate, or to look things up in.

        One of the same name is replaced, and the features are computed again.

        Parameters
        ----------
        events : DataFrame or path
            A row for each event.
        name : str, optional
            What features call the table. By default, the file's name.
        key, cutoff : str
            Columns of the project's table: whose row it is, and when its prediction is made.
        event_key : str, optional
            The events' key, if it has another name.
        event_time : str
            The column that says when an event became known.
        exclude : list of str, optional
            Columns that are filled in only after the event.
        undated : bool, default False
            The events have no dates, and all were known before any prediction.
        lookup : bool, default False
            The table has one row for each key. So does any table given without dates or `undated`.
        **reading : str
            `date_order`, `decimal`, `encoding`, `sheet` or `header_row`, if the file is ambiguous.

        Examples
        --------
        >>> shop = Local(customers, target="returns")
        >>> shop.relate(orders, name="orders", key="customer", cutoff="as_of", event_time="date")
        >>> shop.rows(Events("orders").count()).columns[-1]
        'orders: count'
        """
        given = {"key": key, "cutoff": cutoff, "event_key": event_key, "event_time": event_time}
        link = complete_link({**given, "undated": undated, "lookup": lookup})
        options = ReadOptions.among(reading_options(reading))
        self._ledger, notes = with_table(self._ledger, events, options, name, link, _names(exclude))
        pass_on(notes)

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

    def _release(self, number: int | None) -> Packed:
        if not (latest := len(self._releases)):
            raise InputError("The project has no release yet. Make one with release().")
        number = latest if number is None else whole_number(number, "A release's number")
        if not 1 <= number <= latest:
            raise InputError(f"There is no release {number}. The latest is {latest}.")
        return self._releases[number - 1]

    def _tables_for(self, release: Packed) -> dict[str, pd.DataFrame]:
        needed = release.open().manifest.related
        return {one.name: self._data.related.tables[one.name].load().copy() for one in needed}


def _name(column: object) -> str:
    return "" if column is None else str(column)


def _names(columns: Names | None) -> tuple[str, ...]:
    return tuple(filter(None, column_names(columns) or ()))

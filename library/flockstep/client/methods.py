"""The methods that `Client` and `Local` share: their parameters, help and first checks."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, overload

import pandas as pd

from flockstep.client.connection import whole_number
from flockstep.client.uploads import Data, Names, pass_on, reading_options
from flockstep.errors import InputError
from flockstep.notebook.submissions import Submission, submitted_source
from flockstep.notebook.verdict import Verdict

if TYPE_CHECKING:
    import shap

    from flockstep.release.estimators import Release

Notes = Sequence[str]  # what was noticed in a table or a release. Each becomes a warning
Reading = Mapping[str, str]  # how to read an ambiguous file


class ProjectMethods(ABC):
    """A subclass does the work, on a server or in this process, and inherits this help."""

    @property
    @abstractmethod
    def target(self) -> str:
        """The name of the column to predict.

        Examples
        --------
        >>> project.target
        'price'
        """

    @abstractmethod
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

    @abstractmethod
    def columns(self) -> pd.DataFrame:
        """Each column's kind, use and description, by its name.

        Examples
        --------
        >>> project.columns().loc["district", "kind"]
        'category'
        """

    def try_feature(self, feature: Submission) -> Verdict:
        """The verdict that submitting would get, and the feature's values for the first rows.

        The feature is not kept, but a failed try makes your later verdicts a little stricter.

        Parameters
        ----------
        feature : Feature, path or str
            A `Feature`, a `.py` file, or such a file's text.

        Examples
        --------
        >>> project.try_feature(Feature("noise", name="Noise")).status
        'declined'
        """
        source = submitted_source(feature, self.target)
        return Verdict.from_answer(self._try(source), source, tried=True)

    @overload
    def submit(self, feature: Submission) -> Verdict: ...

    @overload
    def submit(self, feature: list[Submission] | tuple[Submission, ...]) -> list[Verdict]: ...

    def submit(self, feature: Any) -> Verdict | list[Verdict]:
        """Have a feature checked and judged. If it is accepted, the model uses it from now on.

        Parameters
        ----------
        feature : Feature, path or str, or a list of them
            A `Feature`, a `.py` file, or such a file's text. Those of a list are judged together,
            and get a list of verdicts.

        Examples
        --------
        >>> area = Feature(["width", "depth"], lambda t: t.width * t.depth, name="Area")
        >>> project.submit(area).status
        'accepted'
        """
        is_batch = isinstance(feature, list | tuple)
        sources = [submitted_source(f, self.target) for f in (feature if is_batch else [feature])]
        verdicts = [Verdict.from_answer(one, one["source"]) for one in self._submit(sources)]
        return verdicts if is_batch else verdicts[0]

    @abstractmethod
    def features(self) -> pd.DataFrame:
        """Every feature with its status and scores, by id, in the leaderboard's order.

        Where `gain_refitted` is False, an accepted feature's `gain` is a quick estimate. Scores
        are `stale` until they have been measured against today's accepted features.

        Examples
        --------
        >>> project.features().set_index("name").loc["Area", "status"]
        'accepted'
        """

    @abstractmethod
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

    @abstractmethod
    def source(self, feature_id: int) -> str:
        """A feature's source, to read or to build on. A plain column has none.

        Parameters
        ----------
        feature_id : int
            From the index of `features()`.

        Examples
        --------
        >>> [area_id] = project.features().query("name == 'Area'").index
        >>> "t.width * t.depth" in project.source(area_id)
        True
        """

    @abstractmethod
    def review(self) -> pd.DataFrame:
        """The features that wait for a person's decision, by id. `message` says why.

        They are held, suspected of leaking the target or, on a server, redundant.

        Examples
        --------
        >>> list(project.review().columns)
        ['name', 'status', 'author', 'gain', 'flags', 'message']
        """

    @abstractmethod
    def decide(
        self, feature: int | str, decision: str, reason: str, *, replaces: int | str | None = None
    ) -> None:
        """Overrule or confirm a feature's verdict. On a server, for reviewers and owners.

        Parameters
        ----------
        feature : int or str
            Its id or its name.
        decision : {"accept", "decline", "keep", "retire", "restore"}
            Accept or decline a held or declined feature; once you decline it, no later test
            accepts it. Keep an accepted feature that is questioned, retire any accepted one, or
            restore a retired one.
        reason : str
            It is recorded with the decision.
        replaces : int or str, optional
            An accepted feature to retire in favour of this one.

        Examples
        --------
        >>> project.decide("age", "retire", "The register's ages are unreliable")
        >>> project.decide("age", "restore", "They have been checked")
        """

    @abstractmethod
    def explanation(self) -> "shap.Explanation":
        """Out-of-fold SHAP values by accepted feature, for shap's own plots.

        `values` is (rows, features), with a last axis of classes if there are more than two. They
        are in the target's units, or in log-odds. Of a large table they cover a sample of at most
        2,000 rows, and `instance_names` has each row's position in `rows()`.

        Examples
        --------
        >>> explanation = project.explanation()
        >>> sorted(explanation.feature_names)
        ['Area', 'age', 'district']
        >>> shap.plots.beeswarm(explanation)  # doctest: +SKIP
        """

    def release(
        self,
        *,
        note: str = "",
        quick: bool = False,
        rows: str = "all",
        readable: bool = False,
        crowd: Mapping[str, str] | None = None,
        number: int | None = None,
        related: Mapping[str, pd.DataFrame] | None = None,
    ) -> "Release":
        """Make a release, which scores the holdout, and return it as a scikit-learn estimator.

        Its `summary` says how well it predicts, and `save` writes its folder. It runs the
        features' code here, with your permissions. On a server, reviewers and owners make
        releases, and a contributor can fetch one by its `number`, fitted without the holdout.

        Parameters
        ----------
        note : str, optional
            What is new in it.
        quick : bool, default False
            Use the leaderboard's quick model instead of the strong one.
        rows : {"all", "development"}, default "all"
            What it is fitted on, once the holdout has been scored.
        readable : bool, default False
            Leave out black boxes, such as word models. Its `summary` says what that costs.
        crowd : dict, optional
            How new rows get each crowd question's answer: "people", "stand-in" or "drop".
        number : int, optional
            Fetch this earlier release, without scoring the holdout again.
        related : dict of DataFrame, optional
            The rows of each related table, by its name, for the estimator to predict with.
            `Local` uses the project's own by default.

        Examples
        --------
        >>> model = project.release(note="With the area")
        >>> model.predict(houses.head(3)).shape
        (3,)
        """
        notes: Notes = []
        if number is None:
            number, notes = self._make_release(
                note=note, quick=quick, rows=rows, readable=readable, crowd=crowd or {}
            )
        elif note or crowd or quick or readable or rows != "all":
            raise InputError("An earlier release can't be changed. Give `number` alone.")
        model, more_notes = self._load_release(self._release_number(number), related or {})
        pass_on([*notes, *more_notes])
        return model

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
        A DataFrame's index is kept, and a file's ids or pictures' names come last. With `Client`,
        the server runs the features' code, and a contributor gets the release as it was fitted
        without the holdout.

        Parameters
        ----------
        rows : DataFrame or path
            The rows, or a file or folder of them.
        reasons : int, default 0
            How many of each row's top reasons to give.
        number : int, optional
            The release. By default, the latest.
        related : dict of DataFrame or path, optional
            The rows of each related table that its features read, by name. `Local` uses the
            project's own by default.
        **reading : str
            `date_order`, `decimal`, `encoding`, `sheet` or `header_row`, if the file is ambiguous.

        Examples
        --------
        >>> list(project.predict(houses.head(3), reasons=1).columns)
        ['prediction', 'reason_1']
        """
        number, reasons = self._release_number(number), whole_number(reasons, "`reasons`")
        table, notes = self._predict(number, rows, related or {}, reasons, reading_options(reading))
        pass_on(notes)
        return table

    def append(self, rows: Data, **reading: str) -> None:
        """Add rows, and labels that were missing. On a server, for owners.

        Every feature is computed again, and verdicts stand. In time order, the holdout moves to
        the latest rows. If it fails, nothing changes.

        Parameters
        ----------
        rows : DataFrame or path
            With the project's columns. Rows that the table has already are skipped.
        **reading : str
            `date_order`, `decimal`, `encoding`, `sheet` or `header_row`, if the file is ambiguous.

        Examples
        --------
        >>> project.append(more_houses)
        >>> len(project.rows()) > len(houses)
        True
        """
        pass_on(self._append(rows, reading_options(reading)))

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
        """Add a table for features to aggregate, or to look things up in. On a server, for owners.

        One of the same name is replaced, and the features are computed again. It keeps the
        options that you leave out.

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
        >>> shop.relate(orders, name="orders", key="customer", cutoff="as_of", event_time="date")
        >>> shop.rows(Events("orders").count()).columns[-1]
        'orders: count'
        """
        if not name and isinstance(events, pd.DataFrame):
            raise InputError('Say what features are to call the table, as in name="orders".')
        given = {"key": key, "cutoff": cutoff, "event_key": event_key, "event_time": event_time}
        link = {**given, "undated": undated or None, "lookup": lookup or None}
        name = name or Path(str(events)).stem
        pass_on(self._relate(events, name, link, exclude, reading_options(reading)))

    def _release_number(self, number: int | None) -> int:
        if not (latest := self._count_releases()):
            raise InputError("The project has no release yet. Make one with release().")
        number = latest if number is None else whole_number(number, "A release's number")
        if not 1 <= number <= latest:
            raise InputError(f"There is no release {number}. The latest is {latest}.")
        return number

    @abstractmethod
    def _try(self, source: str) -> dict[str, Any]:
        """The fields of a verdict, with the first rows."""

    @abstractmethod
    def _submit(self, sources: list[str]) -> list[dict[str, Any]]:
        """The fields of each verdict, with the feature's `source`."""

    @abstractmethod
    def _count_releases(self) -> int: ...

    @abstractmethod
    def _make_release(self, **options: Any) -> tuple[int, Notes]:
        """The new release's number."""

    @abstractmethod
    def _load_release(
        self, number: int, related: Mapping[str, pd.DataFrame]
    ) -> tuple["Release", Notes]: ...

    @abstractmethod
    def _predict(
        self, number: int, rows: Data, related: Mapping[str, Data], reasons: int, reading: Reading
    ) -> tuple[pd.DataFrame, Notes]: ...

    @abstractmethod
    def _append(self, rows: Data, reading: Reading) -> Notes: ...

    @abstractmethod
    def _relate(
        self, events: Data, name: str, link: dict[str, Any], exclude: Names | None, reading: Reading
    ) -> Notes: ...

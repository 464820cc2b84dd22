"""Reading a project, and writing features for it."""

from functools import cached_property
from typing import Any, overload
from urllib.parse import urlencode

import pandas as pd

from flockstep.client.connection import Remote, whole_number
from flockstep.client.uploads import pass_on
from flockstep.notebook.submissions import Submission, submitted_source
from flockstep.notebook.suggestions import suggestion_table
from flockstep.notebook.verdict import Verdict

UNJUDGED = "The feature was not judged."
LAST_COLUMNS = "inputs", "readable", "flags", "message"


class Contributing(Remote):
    @cached_property
    def target(self) -> str:
        """The name of the column to predict.

        Examples
        --------
        >>> project.target
        'price'
        """
        return str(self._api.get(f"{self._path}/")["target"])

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
        query = f"?{urlencode({'aggregate': aggregates}, doseq=True)}" if aggregates else ""
        return self._api.table(f"{self._path}/rows/{query}")

    def columns(self) -> pd.DataFrame:
        """Each column's kind, use and description, by its name.

        Examples
        --------
        >>> project.columns().loc["district", "kind"]
        'category'
        """
        found = self._api.get(f"{self._path}/columns/")
        return pd.DataFrame(found, columns=["name", "kind", "use", "description"]).set_index("name")

    def features(self) -> pd.DataFrame:
        """Every feature with its status and scores, by id, in the leaderboard's order.

        Examples
        --------
        >>> project.features().set_index("name").loc["age", "status"]
        'accepted'
        """
        listed = pd.DataFrame(
            self._api.get(f"{self._path}/features/"),
            columns=["id", "name", "status", "author", "gain", *LAST_COLUMNS],
        ).set_index("id")
        scores = pd.DataFrame(
            self._api.get(f"{self._path}/leaderboard/")["features"],
            columns=["id", "gain", "mi", "permutation", "shap"],
        ).set_index("id")
        order = scores.index.intersection(listed.index).append(
            listed.index.difference(scores.index)
        )
        table = scores.astype(float).combine_first(listed).loc[order]
        return table[["name", "status", "author", *scores.columns, *LAST_COLUMNS]]

    def try_feature(self, feature: Submission) -> Verdict:
        """The verdict that submitting would get, and the first rows.

        No feature is recorded, but the try spends some of your error budget.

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
        job = self._api.post(f"{self._path}/dry-runs/", source=source)
        return Verdict.from_answer(self._api.wait(job, UNJUDGED), source, tried=True)

    @overload
    def submit(self, feature: Submission) -> Verdict: ...

    @overload
    def submit(self, feature: list[Submission] | tuple[Submission, ...]) -> list[Verdict]: ...

    def submit(self, feature: Any) -> Verdict | list[Verdict]:
        """Submit a feature, and wait for its verdict.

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
        if not isinstance(feature, list | tuple):
            source = submitted_source(feature, self.target)
            return self._verdict_on(self._api.post(f"{self._path}/features/", source=source))
        sources = [submitted_source(one, self.target) for one in feature]
        submitted = self._api.post(f"{self._path}/batches/", sources=sources) if sources else []
        return [self._verdict_on(one) for one in submitted]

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
        path = f"{self._path}/suggestions/"
        job = self._api.post(f"{path}search/", seconds=seconds)
        pass_on(self._api.wait(job, "The search did not finish.")["notes"])
        found = self._api.get(path)
        if not (submit and found):
            return suggestion_table(found, [] if submit else None)
        sent = self._api.post(f"{path}submit/", ids=[one["id"] for one in found])
        for feature in sent:
            self._api.wait(feature["job"], UNJUDGED)
        judged = [self._api.get(f"{self._path}/features/{feature['id']}/") for feature in sent]
        return suggestion_table([one | {"why": one["description"]} for one in judged], judged)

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
        number = whole_number(feature_id, "A feature's id")
        return str(self._api.get(f"{self._path}/features/{number}/")["source"])

    def _verdict_on(self, submitted: dict[str, Any]) -> Verdict:
        self._api.wait(submitted["job"], UNJUDGED)
        answer = self._api.get(f"{self._path}/features/{submitted['id']}/")
        return Verdict.from_answer(answer, answer["source"])

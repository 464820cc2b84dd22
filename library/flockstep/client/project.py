"""`Client`: a project on a server. `methods` has the help for what it shares with `Local`."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Self
from urllib.parse import urlencode

import pandas as pd

from flockstep.client.connection import Connection, whole_number
from flockstep.client.methods import Notes, ProjectMethods, Reading
from flockstep.client.uploads import (
    Data,
    Names,
    column_names,
    file_of,
    lined_up,
    marked,
    pass_on,
    reading_options,
)
from flockstep.errors import FlockstepError
from flockstep.naming import find_feature
from flockstep.notebook.explanation import as_explanation
from flockstep.notebook.suggestions import suggestion_table
from flockstep.release.saving import Packed
from flockstep.tables.wording import spell

if TYPE_CHECKING:
    import shap

    from flockstep.release.estimators import Release

UNJUDGED = "The feature was not judged."
LAST_COLUMNS = "inputs", "readable", "flags", "message"
CONCERNS = ("leak_concern", "pruning_reason", "message")  # the first that is there says why


class Client(ProjectMethods):
    """One project on a server. It can do what your role there allows.

    Each method waits for the work that it starts. Whatever goes wrong raises `FlockstepError`,
    and what the server notices about a table or a release comes as a warning.

    Parameters
    ----------
    url : str
        The address of any of the project's pages, or of the server if you have only one project.
    token : str
        Make one on your account page.

    Examples
    --------
    >>> project = Client(f"{url}/p/sales/", token)
    >>> project.target
    'price'
    """

    def __init__(self, url: str, token: str) -> None:
        self._api = Connection(url, token)
        self._slug = self._api.slug or self._only_project()
        self._path = f"projects/{self._slug}"
        self._target = ""

    def __repr__(self) -> str:
        return f"Client({self._api.server}/p/{self._slug}/)"

    @classmethod
    def create(
        cls,
        url: str,
        token: str,
        rows: Data,
        *,
        name: str,
        target: str,
        id: str | None = None,
        group: str | None = None,
        time: str | None = None,
        exclude: Names = (),
        baseline: Names | None = None,
        task: str | None = None,
        positive: Any = None,
        types: Mapping[str, str] | None = None,
        **reading: str,
    ) -> Self:
        """Create a project, which you then own, and freeze its folds.

        Parameters
        ----------
        url, token : str
            The server's address, and a token from your account page.
        rows : DataFrame or path
            A table, or a ZIP or folder of images or texts. An index that has a name is a column.
        name : str
            The project's name.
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
            Read these columns as "number", "boolean", "category", "date", "text" or "image".
        **reading : str
            `date_order`, `decimal`, `encoding`, `sheet` or `header_row`, if the file is ambiguous.

        Examples
        --------
        >>> project = Client.create(
        ...     url, token, houses, name="Sales", target="price", baseline=["age", "district"]
        ... )
        """
        api = Connection(url, token)
        api.get("projects/")  # a wrong address or token is found before the table is sent
        starting = column_names(baseline)
        job = api.upload(
            "projects/",
            {"file": file_of(rows)},
            name=name,
            target=target,
            id=id,
            group=group,
            time=time,
            exclude=list(filter(None, column_names(exclude) or ())),
            baseline=[""] if isinstance(baseline, str) and baseline == "none" else starting,
            task=task,
            positive=None if positive is None else spell(positive),
            type=[f"{column}={kind}" for column, kind in (types or {}).items()],
            **reading_options(reading),
        )
        slug = api.wait(job, "No project was created.")["project"]
        project = cls(f"{api.server}/p/{slug}/", token)
        pass_on(api.get(f"{project._path}/")["notes"])
        return project

    @property
    def target(self) -> str:
        self._target = self._target or self._api.get(f"{self._path}/")["target"]
        return self._target

    def rows(self, *aggregates: str) -> pd.DataFrame:
        query = f"?{urlencode({'aggregate': aggregates}, doseq=True)}" if aggregates else ""
        return self._api.table(f"{self._path}/rows/{query}")

    def columns(self) -> pd.DataFrame:
        found = self._api.get(f"{self._path}/columns/")
        return pd.DataFrame(found, columns=["name", "kind", "use", "description"]).set_index("name")

    def features(self) -> pd.DataFrame:
        listed = pd.DataFrame(
            self._api.get(f"{self._path}/features/"),
            columns=["id", "name", "status", "author", "gain", *LAST_COLUMNS],
        ).set_index("id")
        ranked = self._api.get(f"{self._path}/leaderboard/")["features"]
        marked = {
            mark: [one["id"] for one in ranked if one[mark]] for mark in ("gain_refitted", "stale")
        }
        scores = pd.DataFrame(ranked, columns=["id", "gain", "mi", "permutation", "shap"])
        scores = scores.set_index("id")
        order = scores.index.intersection(listed.index).append(
            listed.index.difference(scores.index)
        )
        table = scores.astype(float).combine_first(listed).loc[order]
        table = table[["name", "status", "author", *scores.columns, *LAST_COLUMNS]]
        return table.assign(**{mark: table.index.isin(ids) for mark, ids in marked.items()})

    def suggest(self, *, submit: bool = False, seconds: float = 60) -> pd.DataFrame:
        path = f"{self._path}/suggestions/"
        job = self._api.post(f"{path}search/", seconds=seconds)
        pass_on(self._api.wait(job, "The search did not finish.")["notes"])
        found = self._api.get(path)
        if not (submit and found):
            return suggestion_table(found, [] if submit else None)
        judged = self._judged(self._api.post(f"{path}submit/", ids=[one["id"] for one in found]))
        return suggestion_table([one | {"why": one["description"]} for one in judged], judged)

    def source(self, feature_id: int) -> str:
        number = whole_number(feature_id, "A feature's id")
        return str(self._api.get(f"{self._path}/features/{number}/")["source"])

    def review(self) -> pd.DataFrame:
        waiting = [
            feature | {"message": next(filter(None, map(feature.get, CONCERNS)), "")}
            for feature in self._api.get(f"{self._path}/review/")
        ]
        columns = ["id", "name", "status", "author", "gain", "flags", "message"]
        return pd.DataFrame(waiting, columns=columns).astype({"gain": float}).set_index("id")

    def decide(
        self, feature: int | str, decision: str, reason: str, *, replaces: int | str | None = None
    ) -> None:
        fields = {} if replaces is None else {"replaces": self._id_of(replaces)}
        path = f"{self._path}/features/{self._id_of(feature)}/decision/"
        self._api.post(path, decision=decision, reason=reason, **fields)

    def explanation(self) -> "shap.Explanation":
        while "values" not in (answer := self._api.get(f"{self._path}/workbench/shap/")):
            self._api.wait(answer, "The model was not prepared.")
        return as_explanation(answer)

    def jobs(self) -> pd.DataFrame:
        """The project's latest hundred jobs, by id, newest first.

        A `status` is queued, running, done, failed or cancelled.

        Examples
        --------
        >>> list(project.jobs().columns)
        ['kind', 'title', 'status', 'progress', 'message', 'created_at']
        """
        columns = ["id", "kind", "title", "status", "progress", "message", "created_at"]
        jobs = pd.DataFrame(self._api.get(f"{self._path}/jobs/"), columns=columns).set_index("id")
        return jobs.assign(created_at=pd.to_datetime(jobs["created_at"], format="ISO8601"))

    def cancel(self, job_id: int) -> None:
        """Cancel a job that you started, or any job of a project that you own.

        Interrupting a cell stops only the waiting, and its job goes on until you cancel it.

        Parameters
        ----------
        job_id : int
            From the index of `jobs()`. It is an error if the job has ended by itself.

        Examples
        --------
        >>> for job_id in project.jobs().query("kind == 'dry-run' and status == 'queued'").index:
        ...     project.cancel(job_id)
        """
        job = self._api.post(f"jobs/{whole_number(job_id, 'The id of a job')}/cancel/")
        if job["status"] != "cancelled":
            raise FlockstepError(
                f"Job {job['id']} has already ended. Its status is {job['status']}."
            )

    def _try(self, source: str) -> dict[str, Any]:
        return self._api.wait(self._api.post(f"{self._path}/dry-runs/", source=source), UNJUDGED)

    def _submit(self, sources: list[str]) -> list[dict[str, Any]]:
        if len(sources) == 1:
            return self._judged([self._api.post(f"{self._path}/features/", source=sources[0])])
        sent = self._api.post(f"{self._path}/batches/", sources=sources) if sources else []
        return self._judged(sent)

    def _judged(self, submitted: list[dict[str, Any]]) -> list[dict[str, Any]]:
        """The same features, once they have their verdicts."""
        for job in {one["job"]["id"]: one["job"] for one in submitted if one["job"]}.values():
            self._api.wait(job, UNJUDGED)
        return [self._api.get(f"{self._path}/features/{one['id']}/") for one in submitted]

    def _id_of(self, feature: int | str) -> int:
        if not isinstance(feature, str):
            return whole_number(feature, "A feature's id")
        listed = self._api.get(f"{self._path}/features/")
        return find_feature(feature, {one["id"]: one["name"] for one in listed})

    def _count_releases(self) -> int:
        return len(self._api.get(f"{self._path}/releases/"))

    def _make_release(self, **options: Any) -> tuple[int, Notes]:
        job = self._api.post(f"{self._path}/releases/", **options)
        return self._api.wait(job, "No release was made.")["release"], []

    def _load_release(
        self, number: int, related: Mapping[str, pd.DataFrame]
    ) -> tuple["Release", Notes]:
        from flockstep.release.estimators import load_release

        warnings = self._api.get(f"{self._path}/releases/{number}/")["findings"]["warnings"]
        return load_release(self._download(number), related or None), warnings

    def _download(self, number: int) -> Packed:
        return Packed(self._api.request(f"{self._path}/releases/{number}/folder.zip"))

    def _predict(
        self, number: int, rows: Data, related: Mapping[str, Data], reasons: int, reading: Reading
    ) -> tuple[pd.DataFrame, Notes]:
        path = f"{self._path}/releases/{number}/batches/"
        files = {f"related.{name}": file_of(events) for name, events in related.items()}
        files["file"] = file_of(marked(rows))
        batch = self._api.upload(path, files, reasons=reasons, **reading)
        self._api.wait(batch["job"], "The rows were not predicted.")
        batch = self._api.get(f"{path}{batch['id']}/")
        if batch["error"]:
            raise FlockstepError(batch["error"])

        table = self._api.table(f"{path}{batch['id']}/predictions.parquet")
        if table.columns.str.startswith("probability_").any():  # classes come as text
            manifest = self._download(number).open().manifest  # none of its code is run
            classes = dict(zip(manifest.classes, manifest.class_values, strict=True))
            table["prediction"] = table["prediction"].map(classes)
        return lined_up(table, rows), batch["notes"]

    def _append(self, rows: Data, reading: Reading) -> Notes:
        job = self._api.upload(f"{self._path}/versions/", {"file": file_of(rows)}, **reading)
        return self._version_notes(job, "No rows were added.")

    def _relate(
        self, events: Data, name: str, link: dict[str, Any], exclude: Names | None, reading: Reading
    ) -> Notes:
        fields = {"name": name, "exclude": column_names(exclude), **link, **reading}
        job = self._api.upload(f"{self._path}/related-tables/", {"file": file_of(events)}, **fields)
        return self._version_notes(job, "The table was not added.")

    def _version_notes(self, job: dict[str, Any], failure: str) -> list[str]:
        number = self._api.wait(job, failure)["version"]
        versions = self._api.get(f"{self._path}/versions/")
        return [note for one in versions if one["number"] == number for note in one["notes"]]

    def _only_project(self) -> str:
        slugs = [str(project["slug"]) for project in self._api.get("projects/")]
        if len(slugs) != 1:
            choices = ", ".join(f"{self._api.server}/p/{slug}/" for slug in slugs)
            raise FlockstepError(f"Give a project's address. Yours are: {choices or 'none yet'}.")
        return slugs[0]

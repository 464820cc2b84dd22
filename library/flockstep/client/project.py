"""`Client` itself: opening or creating a project, and its jobs."""

from collections.abc import Mapping
from typing import Any, Self

import pandas as pd

from flockstep.client.connection import Connection, whole_number
from flockstep.client.contributing import Contributing
from flockstep.client.explaining import Explaining
from flockstep.client.owning import Owning
from flockstep.client.releasing import Releasing
from flockstep.client.reviewing import Reviewing
from flockstep.client.uploads import Data, Names, column_names, file_of, pass_on, reading_options
from flockstep.errors import FlockstepError
from flockstep.tables.wording import spell


class Client(Contributing, Reviewing, Explaining, Releasing, Owning):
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

    def _only_project(self) -> str:
        slugs = [str(project["slug"]) for project in self._api.get("projects/")]
        if len(slugs) != 1:
            choices = ", ".join(f"{self._api.server}/p/{slug}/" for slug in slugs)
            raise FlockstepError(f"Give a project's address. Yours are: {choices or 'none yet'}.")
        return slugs[0]

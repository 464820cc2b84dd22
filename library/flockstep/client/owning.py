"""Adding to a project's data."""

from pathlib import Path
from typing import Any

import pandas as pd

from flockstep.client.connection import Remote
from flockstep.client.uploads import Data, Names, column_names, file_of, pass_on, reading_options
from flockstep.errors import FlockstepError


class Owning(Remote):
    def append(self, rows: Data, **reading: str) -> None:
        """Add rows, and labels that were missing, as a new version of the data. For owners.

        Parameters
        ----------
        rows : DataFrame or path
            With the project's columns.
        **reading : str
            `date_order`, `decimal`, `encoding`, `sheet` or `header_row`, if the file is ambiguous.

        Examples
        --------
        >>> project.append(more_houses)
        >>> len(project.rows()) > len(houses)
        True
        """
        options = reading_options(reading)
        job = self._api.upload(f"{self._path}/versions/", {"file": file_of(rows)}, **options)
        pass_on(self._version_notes(job, "No rows were added."))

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
        """Add a table for features to aggregate, or to look things up in. For owners.

        One of the same name is replaced, and keeps the options that you leave out.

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
        >>> shop = Client.create(url, token, customers, name="Shop", target="returns")
        >>> shop.relate(orders, name="orders", key="customer", cutoff="as_of", event_time="date")
        """
        if name is None and isinstance(events, pd.DataFrame):
            raise FlockstepError('Say what features are to call the table, as in name="orders".')
        file = file_of(events)
        job = self._api.upload(
            f"{self._path}/related-tables/",
            {"file": file},
            name=name or Path(file[0]).stem,
            key=key,
            cutoff=cutoff,
            event_key=event_key,
            event_time=event_time,
            exclude=column_names(exclude),
            undated=undated or None,
            lookup=lookup or None,
            **reading_options(reading),
        )
        pass_on(self._version_notes(job, "The table was not added."))

    def _version_notes(self, job: dict[str, Any], failure: str) -> list[str]:
        number = self._api.wait(job, failure)["version"]
        versions = self._api.get(f"{self._path}/versions/")
        return [note for one in versions if one["number"] == number for note in one["notes"]]

"""Making releases, and predicting with them."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

import pandas as pd

from flockstep.client.connection import Remote, whole_number
from flockstep.client.uploads import Data, file_of, lined_up, marked, pass_on, reading_options
from flockstep.errors import FlockstepError
from flockstep.release.saving import Packed

if TYPE_CHECKING:
    from flockstep.release.estimators import Release


class Releasing(Remote):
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
        """Make a release, which opens the holdout, and return what `load_release` gives for it.

        Making one is for reviewers and owners. The estimator runs the team's code here, with your
        permissions; `predict` runs it on the server instead. It is held in memory until
        you save it.

        Parameters
        ----------
        note : str, optional
            What is new in it.
        quick : bool, default False
            Ship the leaderboard's quick model instead of the strong one.
        rows : {"all", "development"}, default "all"
            What it is fitted on, once the holdout has been scored. With all the rows, only
            reviewers and owners can fetch it or predict with it.
        readable : bool, default False
            Leave out black boxes, such as word models. Its `summary` says what that costs.
        crowd : dict, optional
            How new rows get each crowd question's answer: "people", "stand-in" or "drop".
        number : int, optional
            Fetch this earlier release, and leave the holdout shut.
        related : dict of DataFrame, optional
            The events of each related table, by its name, for the estimator to predict with.

        Examples
        --------
        >>> model = project.release(note="With the area")
        >>> model.predict(houses.head(3)).shape
        (3,)
        """
        from flockstep.release.estimators import load_release

        if number is None:
            job = self._api.post(
                f"{self._path}/releases/",
                note=note,
                crowd=crowd or {},
                quick=quick,
                rows=rows,
                readable=readable,
            )
            number = self._api.wait(job, "No release was made.")["release"]
        elif note or crowd or quick or readable or rows != "all":
            raise FlockstepError("An earlier release can't be changed. Give `number` alone.")
        found = self._find_release(number)
        pass_on(found["findings"]["warnings"])
        return load_release(self._download(found["number"]), related)

    def predict(
        self,
        rows: Data,
        *,
        reasons: int = 0,
        number: int | None = None,
        related: Mapping[str, Data] | None = None,
        **reading: str,
    ) -> pd.DataFrame:
        """Predict new rows with a release, on the server.

        The columns are `prediction`, `probability_CLASS` for each class, and `reason_1` onwards.
        A DataFrame's index is kept, and a file's ids or pictures' names come last.

        Parameters
        ----------
        rows : DataFrame or path
            The rows, or a file or folder of them.
        reasons : int, default 0
            How many of each row's top reasons to give.
        number : int, optional
            The release. By default, the latest.
        related : dict of DataFrame or path, optional
            The events of each related table that its features aggregate, by name.
        **reading : str
            `date_order`, `decimal`, `encoding`, `sheet` or `header_row`, if the file is ambiguous.

        Examples
        --------
        >>> list(project.predict(houses.head(3), reasons=1).columns)
        ['prediction', 'reason_1']
        """
        found, options = self._find_release(number), reading_options(reading)
        path = f"{self._path}/releases/{found['number']}/batches/"
        files = {f"related.{name}": file_of(events) for name, events in (related or {}).items()}
        batch = self._api.upload(
            path, {"file": file_of(marked(rows)), **files}, reasons=reasons, **options
        )
        self._api.wait(batch["job"], "The rows were not predicted.")
        batch = self._api.get(f"{path}{batch['id']}/")
        if batch["error"]:
            raise FlockstepError(batch["error"])
        pass_on(batch["notes"])

        table = self._api.table(f"{path}{batch['id']}/predictions.parquet")
        if table.columns.str.startswith("probability_").any():
            table["prediction"] = table["prediction"].map(self._classes(found["number"]))
        return lined_up(table, rows)

    def _find_release(self, number: int | None) -> dict[str, Any]:
        releases = {one["number"]: one for one in self._api.get(f"{self._path}/releases/")}
        if not releases:
            raise FlockstepError("The project has no release yet. Make one with release().")
        number = max(releases) if number is None else whole_number(number, "A release's number")
        if number not in releases:
            raise FlockstepError(f"There is no release {number}. The latest is {max(releases)}.")
        return dict(releases[number])

    def _download(self, number: int) -> Packed:
        path = f"{self._path}/releases/{number}/folder.zip"
        return Packed(self._api.request(path))

    def _classes(self, number: int) -> dict[str, Any]:
        """From each class as text to the target's own value. None of the release's code is run."""
        manifest = self._download(number).open().manifest
        return dict(zip(manifest.classes, manifest.class_values, strict=True))

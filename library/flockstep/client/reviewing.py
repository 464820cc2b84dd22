"""The review queue, and decisions on it."""

import pandas as pd

from flockstep.client.connection import Remote, whole_number
from flockstep.naming import find_feature

CONCERNS = ("leak_concern", "pruning_reason", "message")  # the first that is there says why


class Reviewing(Remote):
    def review(self) -> pd.DataFrame:
        """The features that wait for a reviewer: held, suspected of leaking, or redundant.

        They are listed by id, and `message` says why each is here.

        Examples
        --------
        >>> list(project.review().columns)
        ['name', 'status', 'author', 'gain', 'flags', 'message']
        """
        waiting = [
            feature | {"message": next(filter(None, map(feature.get, CONCERNS)), "")}
            for feature in self._api.get(f"{self._path}/review/")
        ]
        columns = ["id", "name", "status", "author", "gain", "flags", "message"]
        return pd.DataFrame(waiting, columns=columns).astype({"gain": float}).set_index("id")

    def decide(
        self, feature: int | str, decision: str, reason: str, *, replaces: int | str | None = None
    ) -> None:
        """Have the last word on a feature. For reviewers and owners.

        Parameters
        ----------
        feature : int or str
            Its id or its name.
        decision : {"accept", "decline", "keep", "retire", "restore"}
            Accept a held or declined feature, or decline a held one. Keep an accepted feature
            that is questioned, retire any accepted one, or restore a retired one.
        reason : str
            For the log, where the team reads it.
        replaces : int or str, optional
            An accepted feature to retire in favour of this one.

        Examples
        --------
        >>> project.decide("age", "retire", "The register's ages are unreliable")
        >>> project.decide("age", "restore", "They have been checked")
        """
        fields = {} if replaces is None else {"replaces": self._id_of(replaces)}
        path = f"{self._path}/features/{self._id_of(feature)}/decision/"
        self._api.post(path, decision=decision, reason=reason, **fields)

    def _id_of(self, feature: int | str) -> int:
        if not isinstance(feature, str):
            return whole_number(feature, "A feature's id")
        listed = self._api.get(f"{self._path}/features/")
        return find_feature(feature, {one["id"]: one["name"] for one in listed})

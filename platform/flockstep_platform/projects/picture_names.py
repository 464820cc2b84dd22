"""The original paths of a project's pictures in their ZIP. Show them to owners only.

A path often reveals the class, so paths are stored outside the table, where no feature can read
them.
"""

from collections.abc import Iterable

import pandas as pd

from flockstep_platform.models import Project
from flockstep_platform.storage.files import files_under, load_frame, save_frame


def store_picture_names(project: Project, originals: Iterable[tuple[str, str]]) -> None:
    """Store the (hashed name, original path) pairs that are not stored yet."""
    stored = _stored(project)
    known = set(zip(stored["picture"], stored["path"], strict=True))
    if new := [pair for pair in originals if pair not in known]:
        frame = pd.DataFrame(new, columns=["picture", "path"])
        save_frame(_folder(project), frame.assign(order=frame.index + len(stored)))


def original_names(project: Project, pictures: "pd.Series[str]") -> "pd.Series[str]":
    """The original path for each cell of a whole image column, or "" if none was stored.

    Identical pictures share a hashed name, so their rows are given its paths in order.
    """
    stored = _stored(project)
    paths: dict[str, list[str]] = {}
    for picture, path in zip(stored["picture"], stored["path"], strict=True):
        paths.setdefault(picture, []).append(path)
    turns = pictures.groupby(pictures, dropna=False).cumcount()
    choices = (paths.get(picture, [""]) for picture in pictures)
    names = [own[turn % len(own)] for own, turn in zip(choices, turns, strict=True)]
    return pd.Series(names, pictures.index, dtype="str")


def _folder(project: Project) -> str:
    return f"{project.folder}/picture-names"


def _stored(project: Project) -> pd.DataFrame:
    frames = [load_frame(name) for name in files_under(_folder(project))]
    if not frames:
        return pd.DataFrame(columns=["picture", "path", "order"])
    return pd.concat(frames).sort_values("order")

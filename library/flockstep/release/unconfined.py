"""Run a release's features in this process, with its permissions."""

import pandas as pd

from flockstep.errors import FeatureError, ReleaseError
from flockstep.feature import Feature
from flockstep.release.folder import Folder, transformed
from flockstep.release.manifest import Part
from flockstep.release.state import thaw


class Unconfined:
    """A `Runner`. Each feature is restored when it is first needed."""

    def __init__(self, folder: Folder) -> None:
        self.folder = folder
        self._features: dict[int | None, Feature] = {}

    def __call__(self, part: Part, rows: pd.DataFrame) -> pd.DataFrame:
        if part.file not in self._features:
            self._features[part.file] = self._restore(part)
        try:
            return transformed(self._features[part.file], rows)
        except Exception as error:
            raise FeatureError(f"{type(error).__name__}: {error}") from error

    def _restore(self, part: Part) -> Feature:
        code = self.folder.code(part)
        try:
            return thaw(*code)
        except Exception as error:
            raise ReleaseError(
                f"The feature “{part.name}” can't be restored ({type(error).__name__}: {error}). "
                "Install the versions in the release's requirements.txt."
            ) from error

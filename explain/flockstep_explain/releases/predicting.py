"""Predict on a server, where a release's code is confined."""

from collections.abc import Iterator
from contextlib import contextmanager

import pandas as pd

from flockstep.errors import InputError, ReleaseError
from flockstep.release.folder import Folder, Runner
from flockstep.release.manifest import Part


def confined(folder: Folder) -> Runner:
    def run(part: Part, rows: pd.DataFrame) -> pd.DataFrame:
        from flockstep.checks.freezing import run_frozen
        from flockstep_features.sandbox.pool import with_child

        return run_frozen(*folder.code(part), rows, runner=with_child)

    return run


@contextmanager
def as_input_errors() -> Iterator[None]:
    try:
        yield
    except ReleaseError as error:
        raise InputError(str(error)) from None

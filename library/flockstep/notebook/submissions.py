"""A feature's source, from any of the forms in which it can be submitted."""

import os
import re
from importlib.util import decode_source
from pathlib import Path

from flockstep.errors import FlockstepError
from flockstep.feature import Feature
from flockstep.notebook.cells import derived_from
from flockstep.notebook.writing import source_of

Submission = Feature | str | os.PathLike[str]


def submitted_source(feature: Submission, target: str) -> str:
    """`feature` is a `Feature`, the path of a `.py` file, or such a file's text."""
    if isinstance(feature, Feature):
        return source_of(feature, from_labels=derived_from(target))
    if isinstance(feature, str) and not re.fullmatch(r"[^\n]*\.py", feature):
        return feature
    if not isinstance(feature, str | os.PathLike):
        raise FlockstepError(
            f"A {type(feature).__name__} is not a feature. Wrap it in Feature(input, ...)."
        )
    try:
        return decode_source(Path(feature).read_bytes())
    except (OSError, SyntaxError, UnicodeError) as error:
        raise FlockstepError(f"“{feature}” can't be read: {error}.") from None

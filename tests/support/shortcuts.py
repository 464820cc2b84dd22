"""Two savings that every test in this process gets. Real servers and commands get neither.

A file or folder does without one by defining an empty fixture of the same name.
"""

from contextlib import nullcontext
from functools import partial
from types import SimpleNamespace
from unittest import mock

import pytest

from flockstep.embedding import _open_image_model

PICTURE_MODEL = "facebook/dinov2-small"


@pytest.fixture(autouse=True)
def one_thread():
    """Fit fold after fold. On tiny tables, threads add two fifths to the work."""
    pool = nullcontext(SimpleNamespace(map=map))
    with mock.patch("flockstep.compute.threads.ThreadPoolExecutor", lambda *_, **__: pool):
        yield


@pytest.fixture(autouse=True)
def small_pictures():
    """The real picture model looks at 56 by 56 pixels, a sixteenth of its usual number."""
    with mock.patch("flockstep.embedding._open_image_model", _open_for_small_pictures):
        yield


def _open_for_small_pictures(name, local_only):
    processor, model = _open_image_model(name, local_only)
    if name != PICTURE_MODEL:  # other models may take only one size
        return processor, model
    sizes = {"size": {"shortest_edge": 64}, "crop_size": {"height": 56, "width": 56}}
    return partial(processor, **sizes), model

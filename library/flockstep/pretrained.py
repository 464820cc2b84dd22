"""Loading pretrained models once, and running them safely from many threads."""

import io
import os
import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from importlib import import_module
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from flockstep.errors import ModelUnavailable

ImageFile = str | os.PathLike[str] | IO[bytes] | bytes

_loading = threading.Lock()
# A tokenizer can't be shared between threads, so all models run on this one. Callers submit a batch
# at a time, so that a long job doesn't block the others.
model_thread = ThreadPoolExecutor(1)


def load_model(open_model: Callable[[str, bool], Any], name: str) -> Any:
    """`open_model` takes the name, and whether to stay off the network."""
    with _loading:
        return _load(open_model, name)


def whole(vectors: NDArray[np.float32], name: str) -> NDArray[np.float32]:
    """Refuse vectors with NaN, which is how `without_chance` marks missing weights."""
    if not np.isfinite(vectors).all():
        raise ModelUnavailable(
            f"The model “{name}” can't be used: its files lack some of the weights that it needs."
        )
    return vectors


def upright(file: ImageFile) -> Any:
    from PIL import Image, ImageOps

    with Image.open(io.BytesIO(file) if isinstance(file, bytes) else file) as image:
        return ImageOps.exif_transpose(image).convert("RGB")


@cache
def _load(open_model: Callable[[str, bool], Any], name: str) -> Any:
    """Try what is on disk first: otherwise every load asks the hub whether the model changed."""
    logging = import_module("transformers.utils.logging")
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    # A missing file, a refused download and a broken folder each raise another library's error.
    for local_only in (True, False):
        try:
            return open_model(name, local_only)
        except ImportError:
            raise
        except Exception as error:
            failure = error
    cause = str(failure).strip().partition("\n")[0].rstrip(".") or type(failure).__name__
    raise ModelUnavailable(f"The model “{name}” could not be loaded ({cause}).") from failure


def without_chance(load: Callable[[], Any]) -> Any:
    """Load a model, and set any weights that its files lack to NaN.

    transformers would draw those weights at random, so they are the ones that differ between two
    loads. NaN shows in every output that depends on them, and leaves the other outputs alone.
    """
    torch = import_module("torch")
    before = torch.get_rng_state()
    model = load()
    if not torch.equal(before, torch.get_rng_state()):
        for weights, again in zip(model.parameters(), load().parameters(), strict=True):
            if not torch.equal(weights, again):
                weights.data.fill_(torch.nan)
    return model

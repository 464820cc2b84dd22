"""Scout and a project's studies share one embedding of each picture."""

from concurrent.futures import ThreadPoolExecutor
from threading import Event
from unittest.mock import MagicMock

import numpy as np
import pytest
from filelock import FileLock

from flockstep.embedding import from_cells
from flockstep_crowd.results.inputs import read_inputs
from flockstep_features.stored import embeddings
from tests.crowd.cast import Running
from tests.features.scout.test_black_boxes import photos


@pytest.fixture
def album(make_project, tmp_path):
    return make_project(photos(tmp_path, "album.zip", range(24)), target="tone")


@pytest.fixture
def embedded(monkeypatch):
    counts = []

    def counting(files, model):
        counts.append(len(list(files)))
        return np.random.default_rng(0).normal(size=(counts[-1], 8))

    monkeypatch.setattr(embeddings, "image_vectors", counting)
    return counts


def test_a_study_leaves_its_embeddings_for_scout(album, embedded, owner, api_of):
    inputs = read_inputs(MagicMock(), Running(api_of(owner), album).record)
    for_scout = embeddings.embedding_of(album, album.columns.get(name="photo"))
    assert embedded == [24]
    assert np.array_equal(inputs.items, from_cells(for_scout))


def test_a_job_waits_for_the_one_that_is_embedding(album, embedded, settings):
    held, waited, shares = Event(), Event(), []

    def hold():
        with FileLock(settings.HOME / "locks" / f"pictures-{album.pk}.lock"):
            held.set()
            waited.wait(30)

    def report(share):
        shares.append(share)
        waited.set()

    photo = album.columns.get(name="photo")
    with ThreadPoolExecutor(1) as pool:
        pool.submit(hold)
        held.wait()
        embeddings.embedding_of(album, photo, report)
    assert embedded == [24]
    assert len(shares) > 24  # once for each picture, and also while it waited

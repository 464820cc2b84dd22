import io
import socket
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from PIL import Image, ImageDraw

from flockstep import embedding, pretrained
from flockstep.embedding_models import image_model_name
from flockstep.errors import InputError
from flockstep_crowd.methods.language.embedding import embed_texts, text_model_name
from flockstep_crowd.methods.language.passages import embed_passages
from flockstep_crowd.methods.language.vectors import unit


@pytest.fixture
def small_pictures():
    """Here the picture model runs as it does for users."""


def test_a_model_that_is_on_disk_loads_once_quietly_and_offline(monkeypatch, capfd):
    embed_texts(["warm"])
    pretrained._load.cache_clear()
    capfd.readouterr()
    calls = []
    monkeypatch.setattr(socket, "getaddrinfo", lambda *address, **_: calls.append(address) or [])
    with ThreadPoolExecutor(4) as pool:
        vectors = list(pool.map(embed_texts, [["has wings", "blue sky"]] * 4))
    assert pretrained._load.cache_info().misses == 1
    assert np.allclose(vectors, vectors[0], atol=1e-5)
    assert np.allclose(np.linalg.norm(vectors[0], axis=1), 1)
    assert (calls, *capfd.readouterr()) == ([], "", "")


def test_a_long_job_holds_up_no_short_one():
    started, shares = threading.Event(), []

    def report(share):
        shares.append(share)
        started.set()

    with ThreadPoolExecutor(1) as pool:
        long = pool.submit(embed_texts, [str(number) for number in range(1000)], report)
        started.wait()
        embed_texts(["short"])
        assert shares[-1] < 0.8
        assert long.result()[[7, 765]] == pytest.approx(embed_texts(["7", "765"]), abs=1e-5)


def test_a_model_can_be_a_folder(monkeypatch, tmp_path):
    expected = embed_texts(["has wings"])
    embedding._open_text_model(text_model_name(), True).save(str(tmp_path), create_model_card=False)
    monkeypatch.setenv("FLOCKSTEP_EMBEDDING_MODEL", str(tmp_path))
    assert np.allclose(embed_texts(["has wings"]), expected, atol=1e-5)


@pytest.mark.parametrize("folder", [".", "missing"])
def test_a_model_that_cannot_load_says_how_to_name_a_folder(monkeypatch, tmp_path, folder):
    monkeypatch.setenv("FLOCKSTEP_EMBEDDING_MODEL", str(tmp_path / folder))
    with pytest.raises(InputError, match=r"could not be loaded.*set FLOCKSTEP_EMBEDDING_MODEL to"):
        embed_texts(["anything"])


def test_pictures_of_one_shape_are_closer_than_those_of_another():
    def picture(shape, margin, mode):
        image = Image.new("RGB", (120, 90), "white")
        getattr(ImageDraw.Draw(image), shape)((margin, margin, 100, 75), fill="black")
        image.convert(mode).save(file := io.BytesIO(), "PNG")
        return file

    discs = [picture("ellipse", 20, "RGB"), picture("ellipse", 25, "L")]
    files = [*discs, picture("rectangle", 20, "P")]
    disc, other_disc, box = unit(embedding.image_vectors(files, image_model_name()))
    assert disc @ other_disc > disc @ box


def test_every_text_has_a_bounded_number_of_clauses():
    passages = embed_passages(["Good soup, but the waiter was rude.", "", "It goes on. " * 200])
    counts = np.diff([*passages.starts, len(passages.clauses)])
    assert counts[:2].tolist() == [2, 1] and counts[2] <= 24
    assert passages.whole.shape == (3, passages.clauses.shape[1])

"""A library fills the weights that a checkpoint lacks at random. No embedding may rest on them."""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from flockstep import embedding, pretrained
from flockstep.errors import ModelUnavailable, ReleaseError
from flockstep.release.manifest import Output, StandIn
from flockstep.release.stand_ins import answers

WIDTH = 8
TINY = {"hidden_size": WIDTH, "num_hidden_layers": 1, "num_attention_heads": 1}


def save(model, folder, lacking):
    kept = {key: value for key, value in model.state_dict().items() if lacking not in key}
    assert lacking == "nothing" or len(kept) < len(model.state_dict())
    model.save_pretrained(folder, state_dict=kept)


def image_model(folder, lacking):
    from transformers import ViTConfig, ViTImageProcessorPil, ViTModel

    save(ViTModel(ViTConfig(image_size=32, intermediate_size=8, **TINY)), folder, lacking)
    ViTImageProcessorPil(size={"height": 32, "width": 32}).save_pretrained(folder)
    files = [io.BytesIO(), io.BytesIO()]
    for file, colour in zip(files, ["red", "blue"], strict=True):
        Image.new("RGB", (40, 40), colour).save(file, "PNG")
    return lambda: embedding.image_vectors([file.getvalue() for file in files], str(folder))


def text_model(folder, lacking):
    from transformers import BertConfig, BertModel, BertTokenizer

    words = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", "red", "blue"]
    save(BertModel(BertConfig(vocab_size=7, intermediate_size=8, **TINY)), folder, lacking)
    BertTokenizer(vocab={word: i for i, word in enumerate(words)}).save_pretrained(folder)
    return lambda: embedding.text_vectors(["red", "blue"], str(folder))


@pytest.mark.parametrize(
    ("make", "lacking", "width"),
    [
        (image_model, "nothing", WIDTH),
        (image_model, "pooler", 2 * WIDTH),
        (text_model, "pooler", WIDTH),
    ],
)
def test_two_loads_give_the_same_vectors(tmp_path, make, lacking, width):
    embed = make(tmp_path, lacking)
    first = embed()
    pretrained._load.cache_clear()
    np.testing.assert_array_equal(first, embed())
    assert first.shape == (2, width)
    assert not np.allclose(*first)


@pytest.mark.parametrize("make", [image_model, text_model])
def test_a_model_that_lacks_weights_that_it_needs_is_refused(tmp_path, make):
    with pytest.raises(ModelUnavailable, match="lack some of the weights"):
        make(tmp_path, "attention")()


def test_a_stand_in_that_was_fitted_on_a_random_pooler_gives_no_answers(tmp_path):
    vectors = pd.DataFrame(image_model(tmp_path, "pooler")())
    stand_in = StandIn("Red?", [Output("photo")], embedding=str(tmp_path), weights=[1.0] * WIDTH)
    with pytest.raises(ReleaseError, match="Make a new release"):
        answers(stand_in, vectors)

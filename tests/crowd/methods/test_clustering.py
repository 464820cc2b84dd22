import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.metrics import adjusted_rand_score, silhouette_score

from flockstep.embedding_models import TEXT_MODEL
from flockstep_crowd.methods.language import embedding
from flockstep_crowd.methods.language.cluster_runs import _silhouette
from flockstep_crowd.methods.language.clustering import (
    assign_to_clusters,
    cluster_phrases,
    most_central,
)
from flockstep_crowd.methods.language.embedding import embed_phrases
from flockstep_crowd.methods.language.phrase_map import map_phrases
from flockstep_crowd.methods.language.thing import find_thing, without_thing
from flockstep_crowd.methods.language.vectors import unit

WINGS = ["has wings", "wings are visible", "no wings", "transparent wings", "two wings", "winged"]
FLOWERS = ["on a flower", "sitting on a flower", "near flowers", "flower petals", "in a blossom"]
HAIR = ["hairy", "hairy body", "furry", "covered in hair", "lots of fur"]
GROUND = ["on the ground", "on dirt", "on sand", "in the soil", "sandy ground"]
UNRELATED = ["the soup was cold", "blue sky", "interest rates rose", "plays the violin"]


def cluster(phrases):
    return cluster_phrases(embed_phrases(phrases)).tolist()


def planted(sizes, noise=1.0, seed=0):
    random = np.random.default_rng(seed)
    topic = np.repeat(np.arange(len(sizes)), sizes)
    centres = random.normal(size=(len(sizes), 128))
    return unit(centres[topic] + noise * random.normal(size=(len(topic), 128))), topic


@pytest.mark.parametrize(
    ("phrases", "clusters"),
    [
        ([], []),
        (["has wings"], [-1]),
        (["has wings", "two wings"], [0, 0]),
        (["has wings", "blue sky"], [-1, -1]),
        (["has wings"] * 30, [0] * 30),
        (WINGS, [0] * 6),
        (UNRELATED, [-1] * 4),
        (FLOWERS[:3] + WINGS[:4] + HAIR[:2] + UNRELATED[:1], [1, 1, 1, 0, 0, 0, 0, 2, 2, -1]),
    ],
)
def test_small_rounds_give_something_usable(phrases, clusters):
    assert cluster(phrases) == clusters


def test_real_phrases_fall_into_their_topics_however_often_one_is_repeated():
    topics = [WINGS + ["has wings"] * 60, FLOWERS, HAIR, GROUND]
    truth = [k for k, phrases in enumerate(topics) for _ in phrases]
    assert cluster([phrase for phrases in topics for phrase in phrases]) == truth


def test_many_phrases_with_nothing_in_common_stay_unassigned():
    assert set(cluster_phrases(unit(np.random.default_rng(0).normal(size=(60, 384))))) == {-1}


def test_unrelated_words_stay_unassigned():
    words = (
        "anchor bankruptcy tulip referee keyboard avalanche lullaby dentist comet sausage passport "
        "gorilla staircase jealousy origami diesel monastery pyjamas geometry harbour trumpet"
    )
    assert cluster(words.split()).count(-1) >= 17


def test_topics_are_found_by_a_model_whose_cosines_are_all_high(monkeypatch):
    plain = embedding.text_vectors
    monkeypatch.setattr(embedding, "text_vectors", lambda *given: unit(plain(*given)) + 0.1)
    monkeypatch.setattr(embedding, "_background", embedding._background.__wrapped__)
    assert np.prod(embedding.embed_texts(UNRELATED[:2]), axis=0).sum() > 0.75
    assert cluster(WINGS + FLOWERS + GROUND[:4]) == [0] * 6 + [1] * 5 + [2] * 4


def test_the_default_model_finds_topics_across_languages():
    wings = ["tiene alas", "con alas grandes", "有翅膀", "翅膀很大", "มีปีก", "ปีกใหญ่"]
    flowers = ["está en una flor", "flores amarillas", "在花上", "อยู่บนดอกไม้"]
    vectors = embed_phrases(wings + flowers, model=TEXT_MODEL)
    assert cluster_phrases(vectors).tolist() == [0] * 6 + [1] * 4


def test_the_word_for_the_item_is_left_out_but_not_that_for_a_part():
    kinds = ["big", "small", "brown", "fluffy", "old", "white"]
    others = ["long ears", "has a collar", "on grass", "the dog is asleep"]
    assert find_thing([f"{kind} dog" for kind in kinds] + others, embed_phrases) == ["dog"]
    assert find_thing([f"{kind} tail" for kind in kinds] + others, embed_phrases) == []
    collars = [f"{kind} collar" for kind in kinds] + ["no collar"]
    assert find_thing(collars + others, embed_phrases) == []
    phrases = ["big dog", "the dog is asleep", "ears of the dog", "a dog", "dogged"]
    left = [without_thing(phrase, ["dog"]) for phrase in phrases]
    assert left == ["big", "asleep", "ears", "a dog", "dogged"]


def test_the_order_of_phrases_changes_nothing():
    vectors, _ = planted([30, 20, 10, 5], noise=1.3)
    order = np.random.default_rng(1).permutation(len(vectors))
    assert (
        adjusted_rand_score(cluster_phrases(vectors)[order], cluster_phrases(vectors[order])) == 1
    )


def test_phrases_beyond_the_sample_join_their_topics(monkeypatch):
    monkeypatch.setattr("flockstep_crowd.methods.language.clustering._MOST", 200)
    vectors, topic = planted([500, 300, 200, 100])
    assert cluster_phrases(vectors).tolist() == topic.tolist()


@settings(max_examples=30)
@given(st.lists(st.integers(1, 25), min_size=1, max_size=5), st.sampled_from([0, 1e-7, 0.3, 1, 3]))
def test_clusters_are_numbered_by_size_and_the_map_stays_in_its_square(sizes, noise):
    vectors, _ = planted(sizes, noise)
    labels = cluster_phrases(vectors)
    counts = np.bincount(labels[labels >= 0]).tolist()
    assert len(labels) == len(vectors)
    assert counts == sorted(counts, reverse=True) and min(counts, default=2) >= 2
    assert (np.abs(map_phrases(vectors[:12]) - 0.5) <= 0.5).all()


def test_the_silhouette_is_scikit_learns():
    vectors, topic = planted([12, 7, 1], noise=2)
    expected = silhouette_score(vectors, topic, metric="cosine")
    assert _silhouette(vectors, topic) == pytest.approx(expected, abs=1e-5)


def test_the_most_central_phrase_is_a_typical_one():
    assert most_central(embed_phrases(["blue sky", "wings", "big wings", "clear wings"])) == 1


def test_new_phrases_follow_a_cluster_that_the_owner_merged():
    members = embed_phrases(WINGS + GROUND + FLOWERS)
    clusters = np.array([7] * (len(WINGS) + len(GROUND)) + [3] * len(FLOWERS))
    new = embed_phrases(["large wings", "on the soil", "a purple flower", "interest rates rose"])
    assert assign_to_clusters(new, members, clusters).tolist() == [7, 7, 3, -1]


def test_the_map_keeps_a_topic_together_and_parts_copies():
    vectors, topic = planted([20, 20, 20])
    places = map_phrases(vectors)
    assert silhouette_score(places, topic) > 0.5
    assert len(np.unique(map_phrases(vectors[[0, 0, 0]]), axis=0)) == 3
    assert map_phrases(vectors[:0]).shape == (0, 2)

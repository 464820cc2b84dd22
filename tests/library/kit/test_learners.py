"""The transformers that need no scikit-learn, each against a slower way to the same values."""

import pickle
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.metrics.pairwise import haversine_distances
from sklearn.pipeline import make_pipeline

from flockstep import Feature, eng
from flockstep.embedding import as_cells
from flockstep.eng.tokens import Letters
from flockstep.errors import FeatureError
from flockstep.loading import load_feature
from flockstep.notebook.writing import source_of

WORDS = ["good", "bad", "food", "was", "not", "très", "service", "slow", "42"]


def texts_of(rng, count):
    return pd.Series([" ".join(rng.choice(WORDS, rng.integers(1, 9))) for _ in range(count)])


def test_usual_target_is_a_shrunk_group_mean():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"a": rng.choice(["x", "y", None], 60), "b": rng.integers(3, size=60)})
    y = pd.Series(rng.normal(size=60))
    groups = y.groupby([rows["a"], rows["b"]], dropna=False)
    expected = (groups.transform("sum") + 2 * y.mean()) / (groups.transform("size") + 2)
    fitted = eng.UsualTarget(shrink=2).fit(rows, y)
    np.testing.assert_allclose(fitted.transform(rows)["usual"], expected)
    new = pd.DataFrame({"a": ["new", "x", "x"], "b": [0.0, 7.0, np.nan]})
    np.testing.assert_allclose(fitted.transform(new)["usual"], y.mean())


@pytest.mark.parametrize(("between", "low", "high"), [(3.0, 0.9, 1.0), (0.0, 0.0, 0.2)])
def test_usual_target_trusts_a_group_as_far_as_groups_differ(between, low, high):
    rng = np.random.default_rng(0)
    keys = pd.Series(np.arange(600) % 200)
    y = pd.Series(between * rng.normal(size=200)[keys] + rng.normal(size=600))
    usual = eng.UsualTarget().fit_transform(keys, y)["usual"]
    assert low < usual.std() / y.groupby(keys).transform("mean").std() < high


def test_several_classes_get_a_share_each_and_two_get_one():
    keys = pd.Series(list("aabb"))
    shares = eng.UsualTarget(0).fit_transform(keys, pd.Series([0, 2, 1, 1]))
    assert shares.iloc[0].to_dict() == {f"usual, class {c}": s for c, s in enumerate([0.5, 0, 0.5])}
    two = eng.UsualTarget(0).fit_transform(keys, pd.Series(["no", "yes", "yes", "yes"]))
    assert two["usual"].tolist() == [0.5, 0.5, 1, 1]


def test_frequencies_group_means_trends_and_parts_of_dates():
    rows = pd.DataFrame({"size": [1.0, 3.0, np.nan, 8.0], "shop": ["a", "a", "a", "b"]})
    new = pd.Series(["a", "b", "c"])
    assert eng.Frequency().fit(rows["shop"]).transform(new)["share"].tolist() == [0.75, 0.25, 0.25]
    assert eng.GroupMean(0).fit_transform(rows)["mean"].tolist() == [2, 2, 2, 8]
    np.testing.assert_equal(eng.AgainstGroup(0).fit_transform(rows).T.values, [[-1, 1, np.nan, 0]])
    series = np.array([[1, 3, 8, 9], [4, np.nan, np.nan, 1], [np.nan, 2, np.nan, np.nan]])
    slope = np.polyfit(range(4), series[0], 1)[0]
    np.testing.assert_allclose(eng.Trend().fit_transform(series)["trend"], [slope, -1, np.nan])
    parts = eng.DateParts().fit_transform(pd.Series(pd.to_datetime(["2024-03-04 09:30", None])))
    np.testing.assert_equal(parts.to_numpy(), [[3, 1, 9.5], [np.nan] * 3])


def test_nearby_and_distance_follow_the_globe_across_the_date_line():
    rng = np.random.default_rng(0)
    places = np.column_stack(
        [rng.uniform(60, 70, 90), (rng.uniform(170, 190, 90) + 180) % 360 - 180]
    )
    y, km = rng.normal(size=80), 6371 * haversine_distances(np.radians(places))
    fitted = pickle.loads(pickle.dumps(eng.Nearby(8).fit(places[:80], y)))
    found = fitted.transform(np.vstack([places[80:], [np.nan, 0]]))
    np.testing.assert_allclose(found["around"][:10], y[km[80:, :80].argsort()[:, :8]].mean(axis=1))
    assert found.iloc[10].isna().all()
    assert fitted.transform(places[:1] + 1e-7)["closest"][0] == pytest.approx(y[0], abs=0.2)
    between = eng.Distance().fit_transform(np.hstack([places[:45], places[45:]]))
    np.testing.assert_allclose(between["km"], km[:45, 45:].diagonal())


def test_word_model_is_ridge_on_tfidf():
    rng = np.random.default_rng(0)
    texts, new = texts_of(rng, 150).drop_duplicates(), texts_of(rng, 20)
    y = texts.str.count("good") + rng.normal(size=len(texts))
    tfidf = TfidfVectorizer(ngram_range=(1, 2), sublinear_tf=True)
    slow = make_pipeline(tfidf, Ridge(0.5, fit_intercept=False)).fit(texts, y - y.mean())
    found = eng.WordModel(penalty=0.5).fit(texts, y).transform(new.str.upper() + "!")
    np.testing.assert_allclose(found["score"], y.mean() + slow.predict(new), atol=0.02)


@pytest.mark.parametrize("letters", [False, True])
def test_word_model_scores_a_text_alike_in_any_company_and_names_its_words(letters):
    texts = texts_of(np.random.default_rng(0), 200)
    lead = texts.str.count("good") - texts.str.count("bad")
    texts, y = texts[lead != 0], (lead[lead != 0] > 0).astype(int)
    model = eng.WordModel(letters).fit(texts, y)
    new = pd.Series([None, "good food", "", "?!", "unheard of", "not bad", "good food"])
    alone = pd.concat([model.transform(new[i : i + 1]) for i in range(len(new))])
    pd.testing.assert_frame_equal(model.transform(new), alone)
    assert alone["score"][0] == pytest.approx(y.mean())
    assert model.transform(new[:0]).shape == (0, 1)
    assert model.telling_words(texts, 1) == [["good"], ["bad"]]
    assert eng.WordModel(letters).fit_transform(new[2:4], y[:2] * 0)["score"].tolist() == [0, 0]


def test_word_model_gives_each_columns_part_of_its_score():
    rng = np.random.default_rng(0)
    rows = pd.DataFrame({"title": texts_of(rng, 100), "body": texts_of(rng, 100)})
    y = rows["body"].str.count("good").astype(float)
    found = eng.WordModel(letters=True).fit_transform(rows, y)
    np.testing.assert_allclose(found["score"], y.mean() + found["part 1"] + found["part 2"])
    assert found["part 2"].std() > 2 * found["part 1"].std()


def test_words_are_found_in_any_script():
    letters = Letters(["It isn't, no.", "好吃", "हिंदी"])
    terms = letters.words()
    assert set(map(letters.spelled, terms.starts, terms.stops)) == {
        *("it", "isn't", "no", "it isn't", "isn't no"),
        *("好", "吃", "好吃", "हिंदी"),
    }


def test_picture_model_learns_from_embeddings_and_leaves_gaps():
    vectors = np.random.default_rng(0).normal(size=(200, 16))
    y = pd.Series((vectors[:, 3] > 0).astype(int))
    vectors[-1] = np.nan
    cells = as_cells(vectors)
    model = eng.PictureModel().fit(cells[:120], y[:120])
    scores = model.transform(cells[120:])["score"]
    assert np.mean((scores > 0.5) == y[120:]) > 0.85
    assert np.isnan(scores.iloc[-1])
    assert model.transform(cells[-1:])["score"].isna().all()


@pytest.mark.parametrize(
    ("transformer", "readable"),
    [
        (eng.UsualTarget(), True),
        (eng.WordModel(), False),
        ([str.lower, [eng.PictureModel()]], False),
        ([("text", eng.WordModel())], False),
        (Feature("text", eng.WordModel()), False),
        (clone(make_pipeline(eng.WordModel())), False),
    ],
)
def test_a_black_box_anywhere_among_the_steps_marks_the_feature(transformer, readable):
    assert Feature("text", transformer).readable is readable
    assert not Feature("text", transformer, readable=False).readable


def test_a_live_learner_becomes_a_file():
    again = load_feature(source_of(Feature("text", eng.WordModel(letters=True))))
    assert (again.transformer.letters, again.readable) == (True, False)


@pytest.mark.parametrize(
    ("learner", "y", "message"),
    [
        (eng.UsualTarget(), None, "learns from the labels"),
        (eng.UsualTarget(), [1.0, np.nan], "missing labels"),
        (eng.Nearby(), [0, 1], "two columns"),
        (eng.GroupMean(), None, "one column"),
        (eng.Trend(), None, "needs numbers in “text”"),
        (eng.DateParts(), None, "column of dates"),
        (eng.DateParts(["season"]), None, "season"),
        (eng.WordModel(penalty=0), [0, 1], "penalty of 0"),
        (eng.PictureModel(), [0, 1], "column of embeddings"),
    ],
)
def test_bad_input_is_named(learner, y, message):
    with pytest.raises(FeatureError, match=message):
        Feature("text", learner).fit(pd.DataFrame({"text": ["a b", "c"]}), y)


def test_light_files_are_told_from_heavy_ones_and_import_no_scikit_learn():
    source = "from flockstep.eng import Nearby, PictureModel, UsualTarget, WordModel\n"
    assert len(eng.light_modules(source)) == 4
    assert eng.light_modules("import numpy") == []
    for heavy in ("from flockstep.eng import NullFiller", "from flockstep import eng", "sklearn"):
        assert eng.light_modules(source + heavy) is None
    check = source + "import sys; sys.exit('sklearn' in sys.modules)"
    subprocess.run([sys.executable, "-c", check], check=True)


def test_a_pair_of_filler_words_is_not_shown():
    texts = pd.Series(["it and the", "the it and"] * 50)
    found = eng.WordModel().fit(texts, [1, 0] * 50).telling_words(texts)
    assert found == [[], []]
